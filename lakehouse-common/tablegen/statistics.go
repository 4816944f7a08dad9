package tablegen

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go/puffin"
)

type statisticsFile struct {
	SnapshotID int64      `json:"snapshot-id"`
	Path       string     `json:"statistics-path"`
	Size       int64      `json:"file-size-in-bytes"`
	FooterSize int64      `json:"file-footer-size-in-bytes"`
	Blobs      []blobJSON `json:"blob-metadata"`
}

type blobJSON struct {
	Type           puffin.BlobType   `json:"type"`
	SnapshotID     int64             `json:"snapshot-id"`
	SequenceNumber int64             `json:"sequence-number"`
	Fields         []int32           `json:"fields"`
	Properties     map[string]string `json:"properties"`
}

// SetStatistics gives a snapshot a Puffin file which says that the first column
// has this many distinct values; it takes eight bytes for each. The snapshot's
// earlier file, if any, stays on disk as an orphan, as in Java.
func (t *Table) SetStatistics(at time.Time, snapshotID int64, distinct uint16) (StoredFile, error) {
	snapshot, err := t.retained(snapshotID)
	if err != nil {
		return StoredFile{}, err
	}
	blob := blobJSON{
		Type:           "apache-datasketches-theta-v1",
		SnapshotID:     snapshot.ID,
		SequenceNumber: snapshot.SequenceNumber,
		Fields:         []int32{int32(t.schema.Field(0).ID)},
		Properties:     map[string]string{"ndv": strconv.Itoa(int(distinct))},
	}
	var buffer bytes.Buffer
	out, err := puffin.NewWriter(&buffer)
	if err != nil {
		return StoredFile{}, err
	}
	if _, err := out.AddBlob(puffin.BlobMetadataInput(blob), t.thetaSketch(distinct)); err != nil {
		return StoredFile{}, err
	}
	footerStart := int64(buffer.Len())
	if err := out.Finish(); err != nil {
		return StoredFile{}, err
	}
	file, err := store(t.metadataPath(fmt.Sprintf("%d-%s.stats", snapshot.ID, t.newUUID())), buffer.Bytes())
	if err != nil {
		return StoredFile{}, err
	}
	t.dropStatistics(snapshot.ID)
	t.statistics = append(t.statistics, statisticsFile{snapshot.ID, file.Path, file.Size, file.Size - footerStart, []blobJSON{blob}})
	return file, t.writeVersion(at)
}

// dropStatistics forgets a snapshot's statistics file, and returns its path if it had one.
func (t *Table) dropStatistics(snapshotID int64) []string {
	i := slices.IndexFunc(t.statistics, func(f statisticsFile) bool { return f.SnapshotID == snapshotID })
	if i < 0 {
		return nil
	}
	path := t.statistics[i].Path
	t.statistics = slices.Delete(t.statistics, i, i+1)
	return []string{path}
}

// thetaSketch encodes random hashes as a compact, ordered sketch in exact mode.
func (t *Table) thetaSketch(distinct uint16) []byte {
	const preambleLongs, serialVersion, compactFamily, readOnlyCompactOrdered, defaultSeedHash = 2, 3, 3, 0x1a, 0x93cc
	sketch := []byte{preambleLongs, serialVersion, compactFamily, 0, 0, readOnlyCompactOrdered}
	sketch = binary.LittleEndian.AppendUint16(sketch, defaultSeedHash)
	sketch = binary.LittleEndian.AppendUint32(sketch, uint32(distinct))
	sketch = binary.LittleEndian.AppendUint32(sketch, math.Float32bits(1))
	hashes := make([]uint64, distinct)
	for i := range hashes {
		hashes[i] = t.random.Uint64() >> 1
	}
	slices.Sort(hashes)
	for _, hash := range hashes {
		sketch = binary.LittleEndian.AppendUint64(sketch, hash)
	}
	return sketch
}
