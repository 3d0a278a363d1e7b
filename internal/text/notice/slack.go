package notice

// The parts of a Slack message that cannot be read. Each goes in another notice's list.
const (
	SlackImage     ID = "slack.image"
	SlackVideo     ID = "slack.video"
	SlackCall      ID = "slack.call"
	SlackCanvas    ID = "slack.canvas"
	SlackList      ID = "slack.list"
	SlackLostFile  ID = "slack.lost_file"
	SlackForward   ID = "slack.forward"
	SlackOtherPart ID = "slack.other_part"
)

// Why a link to a Slack message was not opened. Each ends another notice's sentence.
const (
	SlackLinkGone    ID = "slack.link_gone"
	SlackLinkClosed  ID = "slack.link_closed"
	SlackLinkOutside ID = "slack.link_outside"
)

// What the Slack adapter shows by itself.
const (
	SlackAsked      ID = "slack.asked"
	SlackHomeClosed ID = "slack.home_closed"
)
