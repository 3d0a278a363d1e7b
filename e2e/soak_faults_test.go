package e2e_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/model"
)

// A fate is a rejection that one answer of a soak meets every time.
type fate int

const (
	accepted fate = iota
	postRefused
	editRefused
	fileRefused
)

func fateOf(question int) fate {
	switch {
	case hasFile(question) && question%4 < 2:
		return fileRefused
	case hasFile(question):
		return accepted
	case question%13 == 5:
		return postRefused
	case question%7 == 2:
		return editRefused
	}
	return accepted
}

func hasFile(question int) bool { return question%9 == 0 }

// soakQuery is a question's SQL. The rows of one that has a file name the question.
func soakQuery(question int) model.ToolCall {
	if !hasFile(question) {
		return sumOrders
	}
	return call("run_sql", "query", fmt.Sprintf("SELECT 'file' || %d AS name, a.id, b.total FROM orders a, orders b", question))
}

var (
	slackRejections = map[fate][]testserver.Fault{
		postRefused: {{Code: "message_limit_exceeded"}, {Code: "app_access_restricted"}, {Code: "never_heard_of"}},
		editRefused: {{Code: "block_mismatch"}, {Code: "edit_window_closed"}, {Code: "update_failed"}},
		fileRefused: {{Status: 500}, {Status: 503}},
	}
	discordRejections = map[fate][]testserver.Fault{
		postRefused: {{Code: "200000"}, {Code: "1", Status: 422}},
		editRefused: {{Code: "30046"}, {Status: 500}},
		fileRefused: {{Status: 500}, {Status: 503}},
	}
	passingFaults = map[int]testserver.Fault{
		0: {RetryAfter: time.Second}, 1: {Status: 500}, 2: {Status: 502}, 3: {Lose: true}, 4: {Lose: true},
	}
	soakFile = regexp.MustCompile(`file(\d+),`)
)

// faults gives one write in twenty a fault that passes, and each answer its fate.
func (s *soak) faults(rejections map[fate][]testserver.Fault) func(string) testserver.Fault {
	return func(request string) testserver.Fault {
		if question, f := fateMet(request); f != accepted {
			return rejections[f][question/4%len(rejections[f])]
		}
		return passingFaults[s.roll()]
	}
}

func fateMet(request string) (question int, _ fate) {
	if file := soakFile.FindStringSubmatch(request); file != nil {
		question, _ = strconv.Atoi(file[1])
		return question, fateOf(question)
	}
	found := numbers(request)
	if len(found) == 0 {
		return 0, accepted
	}
	isEdit := strings.HasPrefix(request, "chat.update") || strings.HasPrefix(request, "PATCH")
	// A draft is refused too, or the rest of its answer could be streamed without the number.
	if f := fateOf(found[0]); f == postRefused || f == editRefused && isEdit {
		return found[0], f
	}
	return 0, accepted
}
