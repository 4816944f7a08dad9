package writer_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/writer"
)

func TestIdentify(t *testing.T) {
	for _, c := range []struct {
		summary           map[string]string
		engine, run, name string
	}{
		{map[string]string{"spark.app.id": "app-1"}, "spark", "app-1", "Spark job on db.t"},
		{map[string]string{"spark.sql.streaming.queryId": "q"}, "spark", "", "Spark job on db.t"},
		{map[string]string{"engine-name": "Spark", "app-id": "app-1", "app-name": "load"}, "spark", "app-1", "load"},
		{map[string]string{"engine-name": "spark", "app-id": "app-1", "app-name": "app-1"}, "spark", "app-1", "Spark job on db.t"},
		{map[string]string{"spark.app.id": "a", "app-name": "0b1e7c5a-8f0e-4c0b-9d53-2f6f1c1f9a11"}, "spark", "a", "Spark job on db.t"},
		{map[string]string{"flink.job-id": "f1", "flink.max-committed-checkpoint-id": "9223372036854775807"}, "flink", "f1", "Flink job on db.t"},
		{map[string]string{"trino_query_id": "q1", "trino_user": "etl"}, "trino", "q1", "etl"},
		{map[string]string{"engine-name": "Athena", "trino_query_id": "q1"}, "athena", "q1", "Athena job on db.t"},
		{map[string]string{"kafka.connect.offsets.topic.group": "{}"}, "kafka-connect", "", "Kafka Connect job on db.t"},
		{map[string]string{"starrocks_user": "loader"}, "starrocks", "", "loader"},
		{map[string]string{"dremio-job-id": "d"}, "dremio", "d", "Dremio job on db.t"},
		{map[string]string{"redpanda.commit-metadata": "{}"}, "redpanda", "", "Redpanda job on db.t"},
		{map[string]string{"snapshot.producer": "OPTIMIZE"}, "amoro", "", "Amoro job on db.t"},
		{map[string]string{"iceberg-version": "Apache Iceberg 1.10.0", "wap.id": "w", "engine-name": " ", "": "x"}, "unknown", "", "unknown"},
		{nil, "unknown", "", "unknown"},
	} {
		trace := writer.Identify(c.summary)
		require.Equal(t, []string{c.engine, c.run, c.name}, []string{trace.Engine, trace.Run, trace.WriterName("db.t")}, c.summary)
	}
}

func TestSplitGivesWholeBytesWithinOneOfEachShare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var blend writer.Blend
		var total, given int64
		for run := range 1 + random.Uint32N(9) {
			blend = append(blend, writer.Share{Run: run, Bytes: 1 + random.Int64N(1<<random.IntN(58))})
			total += blend[run].Bytes
		}
		size := random.Int64N(math.MaxInt64 >> random.IntN(62))
		blend.Split(size, func(run uint32, bytes int64) {
			given += bytes
			exact := new(big.Rat).Mul(big.NewRat(size, 1), big.NewRat(blend[run].Bytes, total))
			off := exact.Sub(exact, big.NewRat(bytes, 1))
			require.Negative(t, off.Abs(off).Cmp(big.NewRat(1, 1)))
		})
		require.Equal(t, size, given)
	}
}
