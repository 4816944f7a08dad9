// Package settings reads typed values from a catalog's properties, where one
// setting can go by several names.
package settings

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"lakehouse/common/fault"
)

// Reader reads properties and gathers what is wrong with them, so that one
// message names every mistake. Of several keys, the first that is set wins.
type Reader struct {
	properties map[string]string
	problems   []error
}

// NewReader reads from properties.
func NewReader(properties map[string]string) *Reader {
	return &Reader{properties: properties}
}

// Err returns the problems met so far, or nil.
func (r *Reader) Err() error {
	if len(r.problems) == 0 {
		return nil
	}
	// A problem ends with its cure. Several are left whole, each beside its own.
	if text := r.problems[0].Error(); len(r.problems) == 1 && strings.Contains(text, "; ") {
		cure := strings.LastIndex(text, "; ")
		return fault.New(fault.Misconfigured, text[cure+len("; "):], "%s", text[:cure])
	}
	return &fault.Error{Kind: fault.Misconfigured, Cause: errors.Join(r.problems...)}
}

// Problemf notes a problem.
func (r *Reader) Problemf(format string, args ...any) {
	r.problems = append(r.problems, fmt.Errorf(format, args...))
}

func (r *Reader) lookUp(keys []string) (key, value string) {
	for _, key := range keys {
		if value := strings.TrimSpace(r.properties[key]); value != "" {
			return key, value
		}
	}
	return "", ""
}

// String returns the value without surrounding space, or "".
func (r *Reader) String(keys ...string) string {
	_, value := r.lookUp(keys)
	return value
}

// Bool reads true or false.
func (r *Reader) Bool(fallback bool, keys ...string) bool {
	key, value := r.lookUp(keys)
	if key == "" {
		return fallback
	}
	parsed, err := strconv.ParseBool(strings.ToLower(value))
	if err != nil {
		r.Problemf("%s is %q; use true or false", key, value)
	}
	return parsed
}

// Count reads a whole number that is not negative.
func (r *Reader) Count(fallback int, keys ...string) int {
	key, value := r.lookUp(keys)
	if key == "" {
		return fallback
	}
	parsed, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		r.Problemf("%s is %q; use a whole number, 0 or more", key, value)
	}
	return int(parsed)
}

// Duration reads a positive number: of milliseconds if the key ends in "-ms",
// as Java's do, and otherwise of seconds, as PyIceberg's are.
func (r *Reader) Duration(fallback time.Duration, keys ...string) time.Duration {
	key, value := r.lookUp(keys)
	if key == "" {
		return fallback
	}
	unit, unitName := time.Second, "seconds"
	if strings.HasSuffix(key, "-ms") {
		unit, unitName = time.Millisecond, "milliseconds"
	}
	parsed, err := strconv.ParseFloat(value, 64)
	if nanoseconds := parsed * float64(unit); err == nil && nanoseconds >= 1 && nanoseconds < math.MaxInt64 {
		return time.Duration(nanoseconds)
	}
	r.Problemf("%s is %q; use a number of %s above 0", key, value, unitName)
	return fallback
}

// Address reads an http or https URL, or returns nil. A bad value is never
// quoted, as it can hold a password.
func (r *Reader) Address(keys ...string) *url.URL {
	key, value := r.lookUp(keys)
	if key == "" {
		return nil
	}
	address, err := url.Parse(value)
	switch {
	case err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https"):
		r.Problemf("%s is not a web address; write it as https://host:port or http://host:port", key)
	case address.User != nil:
		r.Problemf("%s holds a user name or password, which would not be kept secret; use the credential properties", key)
	default:
		return address
	}
	return nil
}
