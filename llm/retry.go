package llm

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	maxRetries = 6
	firstWait  = 500 * time.Millisecond
	maxWait    = time.Minute // a server that asks for longer has a limit that a run cannot sit out
)

// retrier paces the attempts at one decision.
type retrier struct {
	limit    int
	made     int
	timeouts int
}

// next says how long to wait before trying again, or that it is time to stop.
func (r *retrier) next(f *fault, local bool) (time.Duration, bool) {
	limit := r.limit
	switch f.kind {
	case busy, broken, dropped:
	case timedOut:
		if r.timeouts++; r.timeouts > 1 {
			return 0, false
		}
	case unreachable:
		limit = min(limit, 3)
		if local { // it is not running, and waiting will not start it
			limit = 1
		}
	default:
		return 0, false
	}
	if r.made >= limit || f.lasting || f.retryAfter > maxWait {
		return 0, false
	}
	backoff := firstWait << r.made
	r.made++
	if f.retryAfter > 0 {
		return f.retryAfter, true
	}
	return backoff - rand.N(backoff/4), true
}

// retryAfter reads the wait that a server asks for, in milliseconds, in seconds or as a date.
func retryAfter(header http.Header, now time.Time) time.Duration {
	const year = 365 * 24 * 3600
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms, year*1000) * float64(time.Millisecond))
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirs // the two clocks may differ
	}
	return max(date.Sub(now), 0)
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
