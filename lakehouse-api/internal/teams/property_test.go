package teams_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/teams"
	"lakehouse/api/internal/teams/teamstest"
)

// day is what the test knows of one table on one day.
type day struct {
	namespace, label string
	chosen           *int64
	// frozen is its owner, once its month is closed.
	frozen *int64
}

func (d day) owner(date string, rules []draft, ids map[string]int64) int64 {
	if d.frozen != nil {
		return *d.frozen
	}
	if d.chosen != nil {
		return *d.chosen
	}
	for _, rule := range rules {
		switch {
		case date < rule.From || rule.To != "" && date >= rule.To:
		case rule.TeamFromProperty && ids[d.label] != 0:
			return ids[d.label]
		case rule.Namespace == d.namespace:
			return rule.TeamID
		}
	}
	return 0
}

// After any run of renames, properties, rules, choices and a close, each day's owner
// is that of a model which goes day by day, and both views add up to the one total.
func TestOwnersEqualADayByDayModel(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { playAgainstModel(teamstest.New(t), rand.New(rand.NewPCG(seed, 1))) })
	}
}

func playAgainstModel(l *lake, random *rand.Rand) {
	const days, closing = 50, 38
	start := l.Now
	date := func(i int) string { return start.AddDate(0, 0, i).Format(time.DateOnly) }
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	ids := map[string]int64{"A": l.Team("A"), "B": l.Team("B"), "C": l.Team("C")}
	l.Rule(draft{Subject: "writer", OwnerConditions: when{Writer: "one"}, TeamID: ids["A"], From: date(9)})
	model := map[string][]day{}
	for _, name := range []string{"t", "u"} {
		l.Append("x."+name, "one", gib)
		model[name] = slices.Repeat([]day{{namespace: "x"}}, days)
	}
	l.Sweep()
	var rules []draft
	open := 0
	for today := 1; today < days; today++ {
		l.Now = start.AddDate(0, 0, today).Add(time.Duration(random.IntN(23)) * time.Hour)
		name := pick(slices.Sorted(maps.Keys(model))...)
		history, now := model[name], model[name][today]
		full := now.namespace + "." + name
		from := random.IntN(days - 1)
		to := from + 1 + random.IntN(days-from)
		switch random.IntN(6) {
		case 0:
			if now.namespace = pick("x", "y", "z"); now.namespace+"."+name != full {
				l.Rename(full, now.namespace+"."+name)
			}
		case 1:
			now.label = pick("A", "B", "nobody")
			require.NoError(l, l.Tables[full].SetProperties(l.Now, map[string]string{"owner": now.label}))
		case 2:
			rule := draft{OwnerConditions: when{Namespace: pick("x", "y", "z")}, TeamID: ids[pick("A", "B", "C")]}
			if random.IntN(3) == 0 {
				rule = draft{OwnerConditions: when{Property: "owner"}, TeamFromProperty: true}
			}
			rule.From, rule.To, rule.Position = pick("", date(from)), pick("", date(to)), 1+random.IntN(len(rules)+1)
			l.Rule(rule)
			rules = slices.Insert(rules, rule.Position-1, rule)
		case 3:
			choice := teams.Assignment{From: date(from), To: date(min(to, from+9)), FollowRules: random.IntN(3) == 0}
			if !choice.FollowRules {
				choice.TeamID = new(ids[pick("A", "B", "C", "nobody")])
			}
			l.Assign(choice, full)
			for i := max(from, open); i < min(to, from+9); i++ {
				history[i].chosen = choice.TeamID
			}
		default:
			l.Append(full, pick("one", "two", ""), random.Int64N(gib)+1)
		}
		for i := today; i < days; i++ {
			history[i].namespace, history[i].label = now.namespace, now.label
		}
		l.Sweep()
		if today == closing {
			l.Close("2026-03")
			open = 31
			for _, history := range model {
				for i := range open {
					history[i].frozen = new(history[i].owner(date(i), rules, ids))
				}
			}
		}
	}

	costs := func(query string) billing.Costs {
		return servertest.Get[billing.Costs](l.API, "/costs?from=2026-03-01&"+query)
	}
	for full := range l.Tables {
		charged := make([]int64, days)
		for _, group := range costs(fmt.Sprint("group_by=team&table=", l.Table(full).ID)).Groups {
			for i, point := range group.Points {
				if point.Bytes != 0 {
					charged[i] += *group.ID
				}
			}
		}
		_, name, _ := strings.Cut(full, ".")
		for i, known := range model[name] {
			require.Equal(l, known.owner(date(i), rules, ids), charged[i], "%s on %s", full, date(i))
		}
	}
	require.Equal(l, costs("group_by=table").Total, costs("group_by=team").Total)
	require.Equal(l, costs("group_by=table").Total, costs("group_by=writer_team").Total)
}
