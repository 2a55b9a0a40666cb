package database

import "time"

// Read runs f on one consistent state of the database.
func (db *DB) Read(f func() error) error { return db.transact("BEGIN", f) }

// Write makes all of f's changes, or with an error none since f last called CommitIfDue.
func (db *DB) Write(f func() error) error {
	return db.transact("BEGIN IMMEDIATE", func() error {
		db.writeBegan = time.Now()
		db.written = true
		return f()
	})
}

// Written reports whether this connection has begun a write.
func (db *DB) Written() bool { return db.written }

// CommitIfDue is for a long Write to call wherever its changes so far are complete.
// It keeps transactions short, so that other processes get their turn.
func (db *DB) CommitIfDue() error {
	const (
		longestWrite = 250 * time.Millisecond
		// SQLite has no queue. Those who wait try again every 2 ms, and need a gap to get in.
		gap = 5 * time.Millisecond
	)
	if !db.shared || time.Since(db.writeBegan) < longestWrite {
		return nil
	}
	if err := db.Script("COMMIT"); err != nil {
		return err
	}
	time.Sleep(gap)
	err := db.Script("BEGIN IMMEDIATE")
	db.writeBegan = time.Now()
	return err
}

func (db *DB) transact(begin string, f func() error) error {
	if err := db.Script(begin); err != nil {
		return err
	}
	err := f()
	if err == nil {
		err = db.Script("COMMIT")
	}
	if err != nil {
		_ = db.Script("ROLLBACK") // SQLite has often done so itself.
	}
	return err
}
