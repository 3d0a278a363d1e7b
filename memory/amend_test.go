package memory_test

import (
	"sync"
	"testing"
)

func TestAmendmentsSideBySideAllCount(t *testing.T) {
	onBoth(t, func(f *fixture) {
		var writers sync.WaitGroup
		for range 20 {
			writers.Go(func() {
				if err := f.Amend(t.Context(), "tally", "a", func(old []byte) []byte { return append(old, '|') }); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		if it := must(f.Get(t.Context(), "tally", "a")); len(it.Value) != 20 || !it.Lasting {
			t.Errorf("the item is %+v", it)
		}
	})
}
