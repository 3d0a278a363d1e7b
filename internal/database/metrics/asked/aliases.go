package asked

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// countries maps the key of each name or code of a country to all of them.
var countries = sync.OnceValue(func() map[string][]string {
	informal := map[string][]string{
		"GB": {"UK", "Britain", "Great Britain"}, "KR": {"Korea", "Republic of Korea", "한국"}, "US": {"United States of America"},
		"AE": {"UAE"}, "AU": {"호주"},
	}
	all := map[string][]string{}
	for _, region := range language.Supported.Regions() {
		english := display.English.Regions().Name(region)
		if !region.IsCountry() || english == "" || region.Canonicalize() != region {
			continue
		}
		names := append([]string{english, region.String(), region.ISO3(), display.Korean.Regions().Name(region)},
			informal[region.String()]...)
		for _, name := range names {
			all[metrics.Key(name)] = names
		}
	}
	return all
})

// namesCountries reports whether values are mostly countries, so that "CA" is not California.
func namesCountries(values []string) bool {
	n := 0
	for _, value := range values {
		if countries()[metrics.Key(value)] != nil {
			n++
		}
	}
	return 3*n >= 2*len(values)
}

// sound gives the same key to a Korean name in Hangul and in either of the
// usual romanisations: 부산, Busan and Pusan.
func sound(name string) string {
	var b strings.Builder
	for _, r := range terms.Fold(name) {
		switch n := int(r - '가'); {
		case 0 <= n && r <= '힣':
			b.WriteString(jamo().initials[n/588] + jamo().vowels[n%588/28] + jamo().finals[n%28])
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			b.WriteRune(r)
		}
	}
	return jamo().blur.Replace(b.String())
}

type romanisation struct {
	initials, vowels, finals []string
	blur                     *strings.Replacer
}

var jamo = sync.OnceValue(func() romanisation {
	return romanisation{
		initials: strings.Split("g,kk,n,d,tt,r,m,b,pp,s,ss,,j,jj,ch,k,t,p,h", ","),
		vowels:   strings.Split("a,ae,ya,yae,eo,e,yeo,ye,o,wa,wae,oe,yo,u,wo,we,wi,yu,eu,ui,i", ","),
		finals:   strings.Split(",k,k,k,n,n,n,t,l,k,m,l,l,l,p,l,m,p,p,t,t,ng,t,t,k,t,p,t", ","),
		blur:     strings.NewReplacer("ng", "ng", "g", "k", "d", "t", "b", "p", "j", "ch", "r", "l", "eo", "o", "eu", "u"),
	}
})
