package notice

// Discord's ways to ask without a mention.
const (
	AboutAsk         ID = "discord.about_ask"
	AskArgument      ID = "discord.ask_argument"
	FileArgument     ID = "discord.file_argument"
	AskAboutThis     ID = "discord.ask_about_this"
	AboutThisMessage ID = "discord.about_this_message"
)

// The parts of a Discord message that could not be read.
const (
	DiscordMedia    ID = "discord.unread_media"
	DiscordPart     ID = "discord.unread_part"
	DiscordTitle    ID = "discord.unread_title"
	DiscordWithheld ID = "discord.unread_withheld"
)

// Why messages on Discord could not be read. Each ends another notice's sentence.
const (
	DiscordLinkClosed ID = "discord.link_closed"
	AskerLacksHistory ID = "discord.asker_lacks_history"
)
