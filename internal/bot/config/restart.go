package config

import (
	"reflect"
	"slices"
	"strings"
)

// fixedAtStart lists the sections and keys that a running bot cannot change.
var fixedAtStart = []string{"slack", "discord", "http", "memory.url", "limits.concurrent_runs", "log.level", "log.format"}

// KeepFixed gives c the running config's values for all that takes a restart, and names the keys that differed.
func (c *Config) KeepFixed(running *Config) (changed []string) {
	return keep(reflect.ValueOf(c).Elem(), reflect.ValueOf(running).Elem(), "")
}

func keep(next, running reflect.Value, key string) (changed []string) {
	if slices.Contains(fixedAtStart, key) {
		changed = differences(next, running, key)
		next.Set(running)
	} else if slices.ContainsFunc(fixedAtStart, func(fixed string) bool { return key == "" || strings.HasPrefix(fixed, key+".") }) {
		for field, value := range next.Fields() {
			if field.IsExported() {
				changed = append(changed, keep(value, running.FieldByIndex(field.Index), subkey(key, field))...)
			}
		}
	}
	return changed
}

// differences never shows a value, which may be secret.
func differences(a, b reflect.Value, key string) (keys []string) {
	switch a, b = reflect.Indirect(a), reflect.Indirect(b); {
	case !a.IsValid() && !b.IsValid():
	case a.Kind() == reflect.Struct && b.IsValid():
		for field, value := range a.Fields() {
			keys = append(keys, differences(value, b.FieldByIndex(field.Index), subkey(key, field))...)
		}
	case a.IsValid() != b.IsValid() || !reflect.DeepEqual(a.Interface(), b.Interface()):
		keys = append(keys, key)
	}
	return keys
}

func subkey(key string, field reflect.StructField) string {
	return strings.Trim(key+"."+field.Tag.Get("toml"), ".")
}
