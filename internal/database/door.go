package database

// RequireApproval says that a person must approve each query of the database.
// It cannot be undone.
func (db *DB) RequireApproval() { db.guarded.Store(true) }

// ShowsValues reports whether stored values may be read and shown without a
// person's approval.
func (db *DB) ShowsValues() bool { return !db.guarded.Load() }
