// Package snowcache keeps Snowflake's driver from creating ~/.cache/snowflake as
// the program starts, which it does whether or not it is ever used. The folder
// is for tokens of ways to log in that the bot does not offer.
//
// Of the packages that are ready, Go initialises first the one whose path sorts
// first. This one is ready as soon as os is, and sorts before the driver.
package snowcache

import "os"

const variable = "SF_TEMPORARY_CREDENTIAL_CACHE_DIR"

// lent says that the variable names a folder that exists, only so that the driver makes none.
var lent = os.Getenv(variable) == "" && os.Setenv(variable, string(os.PathSeparator)) == nil

// Restore puts the environment back. Call it once the driver is initialised.
func Restore() {
	if lent {
		_ = os.Unsetenv(variable) // it could be set, so it can be unset
	}
}
