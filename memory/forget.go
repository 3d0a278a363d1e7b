package memory

import "context"

// An Erasure names what is stored of one person.
type Erasure struct {
	// Askers lose their messages, finished or not. Each one's ID stays, to keep a second delivery
	// harmless, and so do its time, outcome and tokens, as nobody's.
	Askers []string
	// Signature, unless empty, is how a message's ID ends if it names the person. Such an ID is replaced.
	Signature string
	// Turns and Runs are deleted, and Remove by Kind and ID.
	Turns, Runs []int64
	Remove      []Item
	// Rewrite are items that stay, with a new Value and Asker.
	Rewrite []Item
	// Unfold are turns from which on their conversations lose every summary.
	Unfold []Turn
}

// Forget carries out an erasure in one transaction. A job of the person's that is
// under way is overtaken, and so saves nothing more. On SQLite the text leaves the files too.
func (s *Store) Forget(ctx context.Context, e Erasure) error {
	defer s.scrub()
	return s.write(ctx, func(tx session) (err error) {
		run := func(a args, statements ...string) {
			if err == nil {
				err = execAll(ctx, tx, a, statements...)
			}
		}
		for _, asker := range e.Askers {
			run(args{asker, string(Erased)}, `UPDATE inbox SET outcome = $2, lane = '', payload = NULL, receipt = NULL
				WHERE asker = $1 AND outcome = ''`)
			run(args{asker}, `DELETE FROM steps WHERE run IN (SELECT id FROM inbox WHERE asker = $1)`,
				`UPDATE inbox SET asker = '', trace = NULL WHERE asker = $1`)
		}
		if e.Signature != "" {
			run(args{e.Signature}, `UPDATE inbox SET message = 'forgotten/' || id WHERE outcome <> ''
				AND substr(message, length(message) + 1 - length(CAST($1 AS TEXT))) = $1`)
		}
		for _, id := range e.Runs {
			run(args{id}, `DELETE FROM steps WHERE run = $1`)
		}
		for _, id := range e.Turns {
			run(args{id}, `DELETE FROM turns WHERE id = $1`)
		}
		for _, from := range e.Unfold {
			if err == nil {
				err = unfold(ctx, tx, from)
			}
		}
		for _, it := range e.Rewrite {
			run(args{it.Kind, it.ID, it.Value, it.Asker}, `UPDATE items SET value = $3, asker = $4 WHERE kind = $1 AND id = $2`)
		}
		if err != nil {
			return err
		}
		return remove(ctx, tx, e.Remove)
	})
}

// unfold appends the turns again under new ids, so that a summary which is being written now has no turn to be saved on.
func unfold(ctx context.Context, tx session, from Turn) error {
	ids, err := column[int64](ctx, tx, `SELECT id FROM turns WHERE channel = $1 AND thread = $2 AND id >= $3 ORDER BY id`,
		from.Key.Channel, from.Key.Thread, from.ID)
	for _, id := range ids {
		if err == nil {
			err = execAll(ctx, tx, args{id}, `INSERT INTO turns (channel, thread, created, data, asker, number)
				SELECT channel, thread, created, data, asker, number FROM turns WHERE id = $1`, `DELETE FROM turns WHERE id = $1`)
		}
	}
	return err
}
