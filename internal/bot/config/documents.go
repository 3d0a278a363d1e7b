package config

import "net/url"

// Withheld lists the files that must not be read as documents, whatever folder they
// are in: the config, for its secrets, and each database that not everyone may see all of.
func (c *Config) Withheld() []string {
	paths := []string{c.file}
	for _, d := range c.Databases {
		if len(d.Hide)+len(d.Channels)+len(d.Users)+len(d.Approvers) > 0 {
			paths = append(paths, d.URL)
		}
	}
	return paths
}

// isPublished reports whether an address is fit to show as a link.
func isPublished(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil
}
