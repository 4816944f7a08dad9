package demo

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"
)

// Stories give times as offsets from the first midnight (UTC) of the history.
const (
	day  = 24 * time.Hour
	week = 7 * day

	// historyLength ends at the start of today.
	historyLength = 90 * day
	// forever is past the present, whatever the time of day.
	forever = historyLength + day

	// Jobs finish up to this much later than they are due. Events of one story
	// whose order matters are further apart.
	lateness = 10 * time.Minute
)

// story is a few tables and what happens to them. Stories share nothing, so
// they are played side by side.
type story struct {
	lake   *lake
	random *rand.Rand
	tables []*table
	events []event
	// sweeps are the moments at which it wants the collector to look.
	sweeps []time.Duration
	// jobsByRun is what a scheduler would export.
	jobsByRun map[string]string
	// err is the first failure. Nothing happens after it, so that stories need not check each step.
	err error
}

type event struct {
	at time.Time
	do func(at time.Time)
}

func newStory(lake *lake, name string, tell func(*story)) *story {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	s := &story{lake: lake, random: rand.New(rand.NewPCG(seed, hash.Sum64()))}
	tell(s)
	slices.SortStableFunc(s.events, func(a, b event) int { return a.at.Compare(b.at) })
	return s
}

// at schedules one event.
func (s *story) at(offset time.Duration, do func(at time.Time)) {
	late := time.Duration(1+s.random.Int64N(lateness.Milliseconds())) * time.Millisecond
	s.events = append(s.events, event{s.lake.start.Add(offset + late), do})
}

// every schedules an event at from, and then each period before until.
func (s *story) every(period, from, until time.Duration, do func(at time.Time)) {
	for offset := from; offset < until; offset += period {
		s.at(offset, do)
	}
}

// watched is at for any event but a commit to main, such as a tag, an expiry or
// a drop. Without a sweep on either side the ledger could only estimate its time.
func (s *story) watched(offset time.Duration, do func(at time.Time)) {
	s.at(offset, do)
	s.sweeps = append(s.sweeps, offset, offset+lateness)
}

// watchedEvery is every for such events.
func (s *story) watchedEvery(period, from, until time.Duration, do func(at time.Time)) {
	for offset := from; offset < until; offset += period {
		s.watched(offset, do)
	}
}

// playUntil runs the events that are due.
func (s *story) playUntil(moment time.Time) error {
	for len(s.events) > 0 && !s.events[0].at.After(moment) && s.err == nil {
		next := s.events[0]
		s.events = s.events[1:]
		next.do(next.at)
	}
	return s.err
}

// check records a failure, and says whether all is still well.
func (s *story) check(err error) bool {
	if s.err == nil {
		s.err = err
	}
	return s.err == nil
}

// volume varies a usual number of rows: quieter weekends, slow growth and some noise.
func (s *story) volume(at time.Time, usual int) int {
	factor := 0.85 + 0.3*float64(at.Sub(s.lake.start))/float64(historyLength)
	if weekday := at.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		factor *= 0.7
	}
	return max(1, int(float64(usual)*factor*(0.9+0.2*s.random.Float64())))
}
