package slack

import "time"

// SetSilence changes how long a socket may go without a ping. Call it before Run.
func (a *Adapter) SetSilence(d time.Duration) { a.silence = d }
