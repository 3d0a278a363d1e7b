package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
)

// A class says what to do about an error.
type class int

const (
	// unlisted is a rejection that the table does not know. It is final, once plainer forms have been refused too.
	unlisted class = iota
	// final is a rejection that no wait and no other form would cure.
	final
	// badForm objects to how a message is written, so a plainer form may pass.
	badForm
	// badMetadata objects to a message's metadata.
	badMetadata
	// uneditable says that the message can no longer be changed.
	uneditable
	// shutOut is final, unless Slack refuses every call: then the operator can cure it, and the answers should wait.
	shutOut
	// doubtful leaves it unknown whether the call took effect, and whether it ever will.
	doubtful
	// outage and limited are known to pass.
	outage
	limited
)

// classOfCode covers every error that Slack's reference lists for the methods
// that this package calls, and those of response URLs.
func classOfCode(code string) class {
	switch code {
	case "ratelimited", "rate_limited":
		return limited

	case "service_unavailable", "org_login_required", "team_added_to_org":
		return outage

	case "internal_error", "fatal_error", "request_timeout", "update_failed", "messaging_processing_failed", "file_update_failed",
		"list_record_comment_fetch_failed", "external_channel_migrating", "rollup_error", "fetch_members_failed":
		return doubtful

	case "invalid_auth", "not_authed", "token_expired", "token_revoked", "account_inactive", "accesslimited",
		"two_factor_setup_required":
		return shutOut

	case "invalid_blocks", "invalid_blocks_format", "invalid_chunks", "invalid_attachments", "invalid_payload", "block_mismatch",
		"msg_too_long", "msg_blocks_too_long", "msg_blocks_too_many", "attachment_payload_limit_exceeded", "no_text",
		"markdown_text_conflict", "too_many_attachments", "too_many_contact_cards":
		return badForm

	case "invalid_metadata_format", "invalid_metadata_schema", "metadata_too_large", "metadata_must_be_sent_from_app":
		return badMetadata

	case "message_not_found", "edit_window_closed", "cant_update_message", "message_not_owned_by_app":
		return uneditable

	case // The place takes no posts.
		"channel_not_found", "invalid_channel", "not_in_channel", "user_not_in_channel", "is_archived", "channel_is_archived",
		"is_inactive", "channel_is_limited_access", "channel_type_not_supported", "method_not_supported_for_channel_type",
		"cannot_reply_to_message", "thread_not_found", "invalid_thread_ts", "messages_tab_disabled", "team_not_found",
		"expired_url", "used_url",
		// A rule of the workspace forbids it. Its allowance of messages does not come back in any known time.
		"restricted_action", "restricted_action_non_threadable_channel", "restricted_action_read_only_channel",
		"restricted_action_thread_locked", "restricted_action_thread_only_channel", "posting_to_channel_denied",
		"ekm_access_denied", "app_access_restricted", "message_limit_exceeded", "send_on_behalf_not_allowed",
		"slack_connect_blocked_file_type", "slack_connect_canvas_sharing_blocked", "slack_connect_clip_sharing_blocked",
		"slack_connect_file_link_sharing_blocked", "slack_connect_file_upload_sharing_blocked",
		"slack_connect_lists_sharing_blocked", "canvas_disabled_file_team", "canvas_disabled_user_team", "canvas_globally_disabled",
		// The app may not do it.
		"missing_scope", "no_permission", "access_denied", "not_allowed_token_type", "team_access_not_granted", "forbidden_team",
		"enterprise_is_restricted", "is_bot", "as_user_not_supported", "cant_delete_message", "cant_broadcast_message",
		"user_not_found", "user_not_visible", "not_visible", "template_not_visible", "user_disabled", "invalid_user_combination",
		"not_authorized", "not_agent_app", "feature_disabled", "not_enabled", "not_implemented",
		// The file is refused or gone.
		"file_uploads_disabled", "file_uploads_except_images_disabled", "file_type_not_allowed", "blocked_file_type",
		"file_upload_size_restricted", "storage_limit_reached", "file_share_limit_reached", "max_file_sharing_exceeded",
		"channels_limit_exceeded", "unable_to_share_files", "missing_file_data", "alt_txt_too_large", "snippet_too_large",
		"unknown_snippet_type", "unknown_subtype", "file_not_found", "file_deleted", "file_is_deleted", "cant_delete_file",
		"delete_not_allowed", "file_deleting_disabled",
		// A stream is in another state, which the caller deals with.
		"streaming_state_conflict", "message_not_in_streaming_state", "stopped_by_user", "missing_recipient_team_id",
		"missing_recipient_user_id", "not_subscribed_to_message_stream_stopped",
		// The request itself is wrong.
		"unknown_method", "method_deprecated", "deprecated_endpoint", "insecure_request", "invalid_arg_name", "invalid_array_arg",
		"invalid_arguments", "invalid_charset", "invalid_form_data", "invalid_post_type", "missing_post_type", "missing_args",
		"missing_argument", "invalid_cursor", "invalid_ts_latest", "invalid_ts_oldest", "invalid_metadata_filter_keys",
		"too_many_users", "reserved_username", "no_dual_broadcast_content_update", "duplicate_channel_not_found",
		"duplicate_message_not_found", "draft_already_deleted", "draft_already_sent", "draft_has_conflict", "draft_not_found",
		"limit_required", "invalid_limit", "not_enough_users", "users_list_not_supplied", "invalid_status", "thread_ts_required",
		"thread_ts_not_allowed", "duplicate_external_id", "hash_conflict", "missing_profile_id", "view_too_large":
		return final
	}
	return unlisted
}

// errGarbled is the error of a response that is not Slack's JSON.
var errGarbled = errors.New("the response cannot be read")

// classify takes an error that is not nil.
func classify(err error) class {
	switch status := status(err); {
	case busy(err) || status == http.StatusTooManyRequests:
		return limited
	case errors.Is(err, adapters.ErrUndeliverable):
		return final
	case errors.Is(err, errGarbled) || errors.Is(err, errResponseFailed):
		return doubtful
	case code(err) != "":
		return classOfCode(code(err))
	case status == 0: // nothing came back
		return outage
	case status == http.StatusBadGateway || status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout:
		return outage
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return doubtful
	}
	return shutOut // perhaps by a proxy
}

// is reports whether err is of one of the classes.
func is(err error, classes ...class) bool {
	return err != nil && slices.Contains(classes, classify(err))
}

// code is the error that Slack named, or "" if it named none.
func code(err error) string {
	e, _ := errors.AsType[slackgo.SlackErrorResponse](err)
	return e.Err
}

// status is the HTTP status of a request that failed by one, or zero.
func status(err error) int {
	e, _ := errors.AsType[slackgo.StatusCodeError](err)
	return e.Code
}

func refused(err error, codes ...string) bool { return slices.Contains(codes, code(err)) }

func busy(err error) bool {
	_, ok := errors.AsType[*adapters.Busy](err)
	return ok
}

// rejected reports whether Slack turned a request down, so that it had no
// effect and would fare no better a moment later.
func rejected(err error) bool { return code(err) != "" && !is(err, doubtful, outage, limited) }

// judge puts the outcome of a call in the terms of package adapters.
func (a *Adapter) judge(ctx context.Context, err error) error {
	switch {
	case err == nil || is(err, limited) || errors.Is(err, adapters.ErrUndeliverable):
		return err
	case is(err, outage), is(err, shutOut, doubtful) && a.down(ctx):
		return fmt.Errorf("%w: %w", adapters.ErrUnavailable, err)
	case is(err, doubtful):
		return err
	}
	return fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
}

// postingDown tells a fault of one message from a fault of all posts, by one that
// has no channel and no text, and that a working Slack refuses for that.
func (a *Adapter) postingDown(ctx context.Context) bool {
	return is(a.invoke(ctx, postMessage, nil, nil), doubtful, outage)
}

// down tells a fault of one call from a fault of all, by making the simplest call there is.
func (a *Adapter) down(ctx context.Context) bool {
	return is(a.invoke(ctx, authTest, nil, nil), shutOut, doubtful, outage)
}
