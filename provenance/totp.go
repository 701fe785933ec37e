package provenance

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

// seed makes time-based one-time codes.
type seed struct {
	key     string // base32
	options totp.ValidateOpts
}

var (
	base32Seed = regexp.MustCompile(`^[A-Za-z2-7]{16,}$`)
	ungrouped  = strings.NewReplacer(" ", "", "-", "", "=", "")
)

// readSeed returns nil for a secret that is not a seed.
func readSeed(name, value string) (*seed, error) {
	value = strings.TrimSpace(value)
	s := &seed{key: ungrouped.Replace(value), options: totp.ValidateOpts{Digits: otp.DigitsSix}}
	if strings.HasPrefix(strings.ToLower(value), "otpauth://") {
		// The library's errors quote the URI, so they are not passed on.
		key, err := otp.NewKeyFromURL(value)
		if err != nil || !strings.EqualFold(key.Type(), "totp") || key.Secret() == "" || key.Digits() < 6 || key.Digits() > 10 {
			return nil, errors.New("the URI is not of the form otpauth://totp/LABEL?secret=SEED")
		}
		s.key = ungrouped.Replace(key.Secret())
		s.options = totp.ValidateOpts{Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm()}
	} else if !strings.HasSuffix(strings.ToUpper(name), "TOTP") || !base32Seed.MatchString(s.key) {
		return nil, nil
	}
	_, err := s.code(time.Now())
	return s, err
}

func (s *seed) code(at time.Time) (string, error) {
	code, err := totp.GenerateCodeCustom(s.key, at, s.options)
	if err != nil {
		return "", errors.New("the seed is not valid base32; copy it again from the site's two-factor setup")
	}
	return code, nil
}

// spellings gives the key as sites show it: whole, and in groups of four.
func (s *seed) spellings() []string {
	if s == nil {
		return nil
	}
	var groups []string
	for group := range slices.Chunk([]byte(s.key), 4) {
		groups = append(groups, string(group))
	}
	return []string{s.key, strings.Join(groups, " "), strings.Join(groups, "-")}
}
