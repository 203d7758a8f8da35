package dump

import (
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"k8s.io/apimachinery/pkg/labels"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// object stays compressed JSON until it is asked for, which takes far less memory.
type object struct {
	packed                []byte
	labels                labels.Set
	created               time.Time
	resourceVersion       uint64
	stored, hasConditions bool
	// isInert is set if no verdict rests on what is in it.
	isInert bool
	file    *file
	position
}

var codec = sync.OnceValues(func() (*zstd.Encoder, *zstd.Decoder) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16))
	utilruntime.Must(err)
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	utilruntime.Must(err)
	return encoder, decoder
})

func pack(data []byte) []byte {
	encoder, _ := codec()
	// The encoder's result has room for all of its input.
	return append([]byte(nil), encoder.EncodeAll(data, nil)...)
}

func (o *object) json() []byte { return unpack(o.packed) }

func unpack(packed []byte) []byte {
	_, decoder := codec()
	data, err := decoder.DecodeAll(packed, nil)
	utilruntime.Must(err)
	return data
}
