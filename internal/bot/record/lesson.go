package record

import (
	"context"

	"github.com/switchboard/switchboard/internal/expert/lessons"
	"github.com/switchboard/switchboard/memory"
)

const lessonKind = "definition"

// LessonItem keeps a lesson for good, and for every conversation.
func LessonItem(l lessons.Lesson) (memory.Item, error) {
	return holding(memory.Item{Kind: lessonKind, ID: l.ID, Lasting: true}, l)
}

// Lessons lists the accepted corrections of every database, oldest first.
func Lessons(ctx context.Context, store Reader) ([]lessons.Lesson, error) {
	return list[lessons.Lesson](ctx, store, lessonKind, "")
}
