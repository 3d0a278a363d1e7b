package notice

// What follows a thumbs down, and what the feedback channel is told.
const (
	AboutFeedback       ID = "feedback.about"
	FeedbackArgument    ID = "feedback.argument"
	WhatWasWrong        ID = "feedback.what_was_wrong"
	ReasonWrong         ID = "feedback.wrong"
	ReasonMisunderstood ID = "feedback.misunderstood"
	ReasonIncomplete    ID = "feedback.incomplete"
	ReasonUnclear       ID = "feedback.unclear"
	FeedbackNoted       ID = "feedback.noted"
	FeedbackCut         ID = "feedback.cut"
	FeedbackShared      ID = "feedback.shared"
	HowToGiveFeedback   ID = "feedback.how"
	FeedbackIsOn        ID = "feedback.on"
	FeedbackNews        ID = "feedback.news"
	FeedbackQuestion    ID = "feedback.question"
	FeedbackAnswer      ID = "feedback.answer"
	FeedbackReason      ID = "feedback.reason"
	FeedbackWords       ID = "feedback.words"
	FeedbackWithdrawn   ID = "feedback.withdrawn"
)
