package database

import (
	"slices"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

var (
	personalName = lazy.Regexp(`(?i)(e_?mail|phone|(^|_| )(mobile|tel|fax|ip|dob)|address|street|iban|passport|birth_?(day|date)?` +
		`|이메일|전화|휴대폰|연락처|주소|생년월일|계좌)[ _]?(\d|no|number|번호)?$`)
	// personalValue matches an email address, an IP address, an IBAN, and the digits of a phone, a card or an identity.
	personalValue = lazy.Regexp(`[^\s@]@[^\s@]+\.\pL|^\d{1,3}(\.\d{1,3}){3}$|^[A-Z]{2}\d\d ?[A-Z\d]{4}( ?\d){7,}` +
		`|\+\d([ ().-]{0,2}\d){7,}|\(?\b\d{2,4}[ ).-]{1,2}\d{3,4}[ .-]\d{4}\b|\b\d{3}-\d\d-\d{4}\b|\b\d{6}-\d{7}\b|^0\d{8,10}$|^\d{15,16}$`)
)

// Private reports whether a column's values should not be shown unasked, going
// by its name and a sample of them: secrets, emails, phone numbers and the like.
func Private(column string, sample []string) bool {
	return secretName.MatchString(column) || personalName().MatchString(column) || slices.ContainsFunc(sample, personalValue().MatchString)
}
