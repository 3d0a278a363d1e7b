package standing

import (
	"testing"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/schedule"
)

// wednesday is in the middle of a week, a month and a quarter.
var wednesday = time.Date(2026, 11, 18, 10, 0, 0, 0, time.UTC)

func TestAlertsAreReadByCode(t *testing.T) {
	for text, want := range map[string][4]string{ // subject, comparison, level, cron
		"Tell me when daily revenue falls below $3,000":                       {"revenue yesterday", "<", "$3,000", "0 9 * * *"},
		"Can you let us know if weekly signups drop under 1.5k?":              {"signups last week", "<", "1.5k", "0 9 * * 1"},
		"If monthly ad spend exceeds 20,000 dollars, alert me.":               {"ad spend last month", ">", "20,000 dollars", "0 9 1 * *"},
		"ping me when open tickets reach 50, check every 15 minutes":          {"open tickets", ">=", "50", "*/15 * * * *"},
		"Alert me if signups are 10 or fewer per day":                         {"signups yesterday", "<=", "10", "0 9 * * *"},
		"Notify me when revenue today goes above €5k for the app channel":     {"revenue today for the app channel", ">", "€5k", ""},
		"Warn me whenever the balance is less than -200. Check hourly":        {"the balance", "<", "-200", "0 * * * *"},
		"Tell me when daily orders in 2 stores fall below 2000, at 7:30am":    {"orders in 2 stores yesterday", "<", "2000", "30 7 * * *"},
		"Thanks! Now alert me when signups exceed 5":                          {"signups", ">", "5", ""},
		"Every Monday, alert me if signups exceed 5":                          {"signups", ">", "5", "0 9 * * 1"},
		"Alert me when signups are no more than 5":                            {"signups", "<=", "5", ""},
		"매출이 3천 달러가 안 되면 알려줘":                                                 {"매출", "<", "3천 달러", ""},
		"Tell me when this drops below 5%":                                    {"", "<", "5%", ""},
		"일 매출이 3천 달러 아래로 떨어지면 알려 줘":                                           {"어제 매출", "<", "3천 달러", "0 9 * * *"},
		"하루 매출이 3,000달러 미만이면 알려주세요":                                           {"어제 매출", "<", "3,000달러", "0 9 * * *"},
		"주간 환불액이 1억 2천만 원을 넘으면 알림 보내줘":                                        {"지난주 환불액", ">", "1억 2천만 원", "0 9 * * 1"},
		"객단가 50달러 이하가 되면 알려줘":                                                 {"객단가", "<=", "50달러", ""},
		"매일 오후 6시에 확인해서 오늘 문의 건수가 100건 이상이면 알려줘":                              {"오늘 문의 건수", ">=", "100건", "0 18 * * *"},
		"Tell me when daily revenue falls below $3,000 every weekday at noon": {"revenue yesterday", "<", "$3,000", "0 12 * * 1-5"},
	} {
		w, ok := readAlert(text, wednesday)
		got := [4]string{w.Subject, w.Op, w.Level, w.When.cron()}
		if w.When == (cadence{}) {
			got[3] = ""
		}
		if !wantsAlert(text) || !ok || got != want {
			t.Errorf("%s: claimed %v, read %v as %q, want %q", text, wantsAlert(text), ok, got, want)
		}
	}
}

func TestWhatCodeCannotReadIsLeftToTheModel(t *testing.T) {
	for _, text := range []string{
		"Alert me when daily revenue drops by more than 20%",
		"Tell me when revenue falls more than 10% from last week",
		"Alert me if any payment fails",
		"For the app channel, alert me when revenue falls below 3000",
		"I only care about Seoul. Please tell me when revenue falls below 3000",
		"앱 채널만 alert me when revenue falls below 3000",
		"If revenue falls below 3000, alert me 앱 채널만",
		"매출이 3천 달러 미만이면 알려줘. 앱 채널만",
		"Tell me when revenue is below 3,000 or refunds are above 500",
		"Alert me when signups stay under 5 for three days in a row",
		"Alert me when revenue is not below 3,000",
		"Alert me when revenue isn’t above 3,000",
		"Alert me when revenue is no longer above 3,000",
		"Alert me when revenue fails to reach 3,000",
		"Alert me when revenue falls below 3,000, except on Sundays",
		"Except on weekends, alert me when revenue falls below 3,000",
		"Alert me when revenue falls below 3,000, check fortnightly",
		"If revenue falls below 3,000, don’t alert me",
		"매출이 3천 달러를 넘지못하면 알려줘",
		"매출이 3천 달러 이상이 아니면 알려줘",
		"일요일 빼고 매일 매출이 3천 달러 미만이면 알려줘",
		"매출이 전일 대비 20% 이상 떨어지면 알려줘",
		"Sag mir Bescheid, wenn der Tagesumsatz unter 3.000 Dollar fällt",
		"日次売上が3000ドルを下回ったら知らせて",
	} {
		if w, ok := readAlert(text, wednesday); ok || !wantsAlert(text) {
			t.Errorf("%s: claimed %v, and code read %+v", text, wantsAlert(text), w)
		}
	}
	for _, text := range []string{
		"Send this every other Monday", "Post that every Friday at 9 Pacific time", "Send this every 7 minutes",
		"Send this on the last Friday of each month", "Schick mir das jeden Montag",
		"Send this every day except weekends", "Don't send this every Monday", "이걸 매일 차트말고 보내 줘",
	} {
		if w, ok := readPin(text); ok || !wantsPin(text) {
			t.Errorf("%s: claimed %v, and code read %+v", text, wantsPin(text), w)
		}
	}
}

func TestOtherMessagesAreNotClaimed(t *testing.T) {
	for _, text := range []string{
		"Tell me when daily revenue fell below $3,000", "Tell me if revenue is above 3,000", "Tell me when the next release is",
		"Let me know if you need more than that", "Write a script to alert me when the disk is over 90% full",
		"When did revenue drop below 3,000?", "Every Monday, post last week's revenue by region", "Send this week's revenue every Monday",
		"Show this monthly", "Show me that daily", "Do it for each region", "Run that for every country", "Show this for each month",
		"Send this on Monday", "매출이 3천 달러 아래로 떨어졌을 때 알려줘", "매주 월요일에 가입자 수를 올려 줘", "이거 채널마다 보여줘",
		"주문이 100건 이상인 고객 알려줘", "시간 되면 알려줘", "What does this alert mean when it says 500?",
		"Don't tell me when revenue falls below 3,000",
	} {
		if wantsAlert(text) || wantsPin(text) {
			t.Errorf("%q is claimed: as an alert %v, as a pin %v", text, wantsAlert(text), wantsPin(text))
		}
	}
}

func TestPinsAreReadByCode(t *testing.T) {
	for text, want := range map[string]string{
		"Send this every Monday":                                 "0 9 * * 1",
		"Great, can you post that here every weekday at 8:15am?": "15 8 * * 1-5",
		"Every Tuesday and Thursday at 5pm, send me this report": "0 17 * * 2,4",
		"Send this as Excel every Monday":                        "0 9 * * 1",
		"이걸 매주 월요일에 엑셀로 보내 줘":                                    "0 9 * * 1",
		"send it weekly":                        "0 9 * * 1",
		"Send me that every morning":            "0 9 * * *",
		"Post this on Fridays at 16:00 UTC":     "0 16 * * 5UTC",
		"Pin this on the 3rd of every month":    "0 9 3 * *",
		"Run this every 6 hours":                "0 */6 * * *",
		"Send this daily at 12am Europe/Berlin": "0 0 * * *Europe/Berlin",
		"Send this every Sunday evening":        "0 18 * * 0",
		"이걸 매주 월요일에 보내 줘":                       "0 9 * * 1",
		"매일 아침 8시 반에 이거 올려줘":                    "30 8 * * *",
		"이 결과를 금요일마다 오후 5시에 공유해 주세요":            "0 17 * * 5",
		"매달 1일 밤 11시에 한국 시간으로 그거 보내줘":           "0 23 1 * *Asia/Seoul",
	} {
		w, ok := readPin(text)
		if got := w.When.cron() + w.When.Zone; !wantsPin(text) || !ok || got != want {
			t.Errorf("%s: claimed %v, read %v as %q, want %q", text, wantsPin(text), ok, got, want)
		}
	}
}

func TestAPinInheritsNoFormThatItTurnsDown(t *testing.T) {
	history := []agents.Turn{{Question: "Revenue by region as a chart", Note: "SQL on shop: SELECT 1"}}
	for request, want := range map[string]bool{"Send this every Monday": true, "Send this every Monday, without the chart": false} {
		if got := formOf(request, history); got.Chart != want {
			t.Errorf("%s: %+v, want a chart %v", request, got, want)
		}
	}
}

func FuzzReading(f *testing.F) {
	f.Add("Tell me when daily revenue falls below $3,000 every Mon at 9pm")
	f.Add("매달 31일 일 매출이 3천 달러 아래로 떨어지면 알려 줘")
	f.Fuzz(func(t *testing.T, text string) {
		wantsAlert(text)
		onlyLevel(text)
		if w, ok := readAlert(text, wednesday); ok && (w.Op == "" || w.Level == "") {
			t.Errorf("%q is an alert with no condition: %+v", text, w)
		}
		if w, ok := readPin(text); ok && w.When.Days == everyDay {
			if _, err := schedule.Next(w.When.cron(), "UTC", wednesday); err != nil {
				t.Errorf("%q gives %q: %v", text, w.When.cron(), err)
			}
		}
	})
}

func TestRepliesToAConfirmation(t *testing.T) {
	for want, texts := range map[string][]string{
		"yes":   {"yes", "Yes, please.", "ok, pin it", "Set the alert", "sure, thanks!", "네", "네, 설정해 주세요", "👍"},
		"other": {"no", "No thanks", "cancel", "취소", "make it 2,500", "every weekday at 7am", "8시로 바꿔줘"},
		"none":  {"thanks", "yesterday", "How many orders came in 2025?", "no, revenue excludes refunds", "아니 어제 매출은?", "매출 확인"},
	} {
		for _, text := range texts {
			if reply, yes := IsReply(t.Context(), text), isYes(t.Context(), text); reply != (want != "none") || yes != (want == "yes") {
				t.Errorf("%q: a reply %v, a yes %v; want %s", text, reply, yes, want)
			}
		}
	}
}
