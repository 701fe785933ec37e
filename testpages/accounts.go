package testpages

import (
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"net/mail"
	"strings"
)

func (s *Shop) signInForm(v *visit) { v.show(http.StatusOK, "signin", "Sign in", nil) }

func (s *Shop) signIn(v *visit) {
	if !v.accept() {
		return
	}
	name, session := strings.ToLower(v.field("username")), rand.Text()
	s.mu.Lock()
	known, ok := s.accounts[name]
	if ok = ok && known.password == v.fields["password"]; ok {
		s.sessions[session] = name
	}
	s.mu.Unlock()
	if !ok {
		v.show(http.StatusUnprocessableEntity, "signin", "Sign in", "The username or the password is wrong.")
		return
	}
	v.setCookie("session", session)
	v.redirect("/")
}

func (s *Shop) signOut(v *visit) {
	if !v.accept() {
		return
	}
	s.mu.Lock()
	delete(s.sessions, v.cookie("session"))
	s.mu.Unlock()
	v.setCookie("session", "")
	v.redirect("/")
}

func (s *Shop) addressOf(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.accounts[name].address
}

func (s *Shop) account(v *visit) {
	if v.Account == "" {
		v.redirect("/signin")
		return
	}
	v.show(http.StatusOK, "account", "Your account", s.addressOf(v.Account))
}

func (s *Shop) deleteAccount(v *visit) (store, answer func(), err error) {
	if v.Account == "" {
		return nil, nil, errors.New("sign in first")
	}
	return func() {
		delete(s.accounts, v.Account)
		maps.DeleteFunc(s.sessions, func(_, name string) bool { return name == v.Account })
	}, func() { v.redirect("/goodbye") }, nil
}

// subscribe stores nothing but its effect: the log is the mailing list.
func (s *Shop) subscribe(v *visit) (store, answer func(), err error) {
	if _, err := mail.ParseAddress(v.field("email")); err != nil {
		return nil, nil, errors.New("that is not an email address")
	}
	return func() {}, func() { v.redirect("/subscribed") }, nil
}
