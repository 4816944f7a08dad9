package demo

import (
	"fmt"
	"maps"
	"strconv"
	"time"
)

// writer returns the keys that an engine puts in the summary of a commit.
type writer func(at time.Time) map[string]string

const icebergVersion = "Apache Iceberg 1.12.0"

// spark is a batch job: one application for each run.
func (s *story) spark(name string) writer {
	return func(at time.Time) map[string]string {
		application := fmt.Sprintf("application_%d_%05d", s.lake.start.UnixMilli(), int(at.Sub(s.lake.start).Minutes())/2)
		return map[string]string{
			"engine-name": "spark", "engine-version": "4.1.4", "iceberg-version": icebergVersion,
			"app-name": name, "app-id": application, "spark.app.id": application,
		}
	}
}

// sparkStream is a structured streaming query, whose application restarts every two weeks.
func (s *story) sparkStream(name string) writer {
	batch, query, epoch := s.spark(name), s.uuid(), 0
	return func(at time.Time) map[string]string {
		epoch++
		return with(batch(s.lake.start.Add(at.Sub(s.lake.start).Truncate(2*week))), map[string]string{
			"spark.sql.streaming.queryId": query, "spark.sql.streaming.epochId": strconv.Itoa(epoch),
		})
	}
}

// flink is a streaming job, which gets a new id when it is deployed every three
// weeks. Its summaries hold no name.
func (s *story) flink() writer {
	operator, job, deployed, checkpoint := s.hex32(), "", time.Time{}, 0
	return func(at time.Time) map[string]string {
		if at.After(deployed.Add(3 * week)) {
			job, deployed = s.hex32(), at
		}
		checkpoint++
		return map[string]string{
			"engine-name": "flink", "engine-version": "2.1.0", "iceberg-version": icebergVersion,
			"flink.job-id": job, "flink.operator-id": operator, "flink.max-committed-checkpoint-id": strconv.Itoa(checkpoint),
		}
	}
}

// trino is a service account: one query for each commit.
func (s *story) trino(user string) writer {
	return func(at time.Time) map[string]string {
		return map[string]string{
			"engine-name": "trino", "engine-version": "479", "iceberg-version": icebergVersion, "trino_user": user,
			"trino_query_id": fmt.Sprintf("%s_%05d_k7x2q", at.Format("20060102_150405"), s.random.IntN(100000)),
		}
	}
}

func (s *story) kafkaConnect(connector string) writer {
	offset := 0
	return func(time.Time) map[string]string {
		offset += 1 + s.random.IntN(9)
		return map[string]string{
			"iceberg-version": icebergVersion, "kafka.connect.commit-id": s.uuid(),
			"kafka.connect.offsets.control-iceberg.connect-" + connector: fmt.Sprintf(`{"0":%d}`, offset),
		}
	}
}

// untraced is a writer such as PyIceberg or DuckDB, which says nothing of itself.
func untraced(time.Time) map[string]string { return nil }

func with(summary, more map[string]string) map[string]string {
	maps.Copy(summary, more)
	return summary
}

func (s *story) hex32() string {
	return fmt.Sprintf("%016x%016x", s.random.Uint64(), s.random.Uint64())
}

func (s *story) uuid() string {
	digits := s.hex32()
	return digits[:8] + "-" + digits[8:12] + "-4" + digits[13:16] + "-8" + digits[17:20] + "-" + digits[20:]
}
