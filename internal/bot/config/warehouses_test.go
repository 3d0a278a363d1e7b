package config_test

import "testing"

func TestSizes(t *testing.T) {
	for written, want := range map[string]int64{
		`"50 GB"`: 50e9, `"1.5tb"`: 15e11, `"1 GiB"`: 1 << 30, `2_000_000`: 2e6, `"unlimited"`: -1,
		`0`: 0, `-1`: 0, `"1,5 GB"`: 0, `"lots"`: 0, `"99 EB"`: 0,
	} {
		c, err := load(t, t.TempDir(), "[[databases]]\nname = 'a'\nurl = 'bigquery://a/b'\ncredentials = 'default'\nmax_scan_bytes = "+written)
		if refused := err != nil; refused != (want == 0) {
			t.Errorf("%s: %v", written, err)
		} else if !refused && (c.Databases[0].MaxScanBytes.Bytes != want || c.Databases[0].Credentials != "default") {
			t.Errorf("%s was read as %+v", written, c.Databases[0])
		}
	}
}
