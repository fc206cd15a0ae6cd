package logs

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/internal/plugin/kube"
)

// sourceID tells a container from that of a later Pod with the same name.
type sourceID struct {
	uid            types.UID
	pod, container string
}

// run is one life of a container.
type run struct {
	restarts int32
	hasEnded bool
}

// source is the log of a container, and how far it has been read.
type source struct {
	sourceID
	// isReading is held by whoever uses the fields below.
	isReading atomic.Bool
	// run is the one that the Pod has last shown, and readRun the last one whose log was read to its end.
	run, readRun run
	// isAllNew is set for a container that has started after the command, whose lines no option limits.
	isAllNew bool
	// last is the time of the newest line that was read.
	last time.Time
}

var errSilent = errors.New("its node did not answer in time")

// read passes on each line that it has not passed on before. Unless it follows, the log may be silent only for the
// time of a request: the kubelet of a lost node never answers.
func (s *source) read(ctx context.Context, client *kube.Client, options Options, follow bool, emit func(line)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := client.RequestTimeout()
	if follow || patience == 0 {
		patience = math.MaxInt64
	}
	silence := time.AfterFunc(patience, func() { cancel(errSilent) })
	defer silence.Stop()

	stream, err := client.Log(ctx, s.pod, s.query(options, follow))
	if err == nil {
		defer stream.Close()
		err = s.scan(stream, func(l line) {
			silence.Reset(patience)
			emit(l)
		})
	}
	switch {
	case err == nil:
		s.readRun = s.run
		return nil
	case apierrors.IsForbidden(err):
		return err
	case errors.Is(context.Cause(ctx), errSilent):
		err = errSilent
	}
	return fmt.Errorf("the log of %s: %w", s.pod, err)
}

func (s *source) query(options Options, follow bool) map[string]string {
	query := map[string]string{
		"container":  s.container,
		"timestamps": "true",
		"follow":     strconv.FormatBool(follow),
		"previous":   strconv.FormatBool(options.Previous),
	}
	if !s.last.IsZero() {
		query["sinceTime"] = s.last.UTC().Format(time.RFC3339)
		return query
	}
	if options.Since > 0 && !s.isAllNew {
		query["sinceSeconds"] = strconv.Itoa(int(math.Ceil(options.Since.Seconds())))
	}
	if options.Tail >= 0 && !s.isAllNew {
		query["tailLines"] = strconv.FormatInt(options.Tail, 10)
	}
	return query
}

// scan skips the lines that an earlier stream has had. The API server can only start at a whole second.
func (s *source) scan(stream io.Reader, emit func(line)) error {
	seenUntil := s.last
	reader := bufio.NewReaderSize(stream, maxLineBytes)
	for {
		text, err := readLine(reader)
		isLast := errors.Is(err, io.EOF)
		if err != nil && !isLast {
			// The next stream has this line whole.
			return err
		}
		if text != "" {
			if l := s.parse(text); l.time.After(seenUntil) || seenUntil.IsZero() {
				s.last = l.time
				emit(l)
			}
		}
		if isLast {
			return nil
		}
	}
}

const maxLineBytes = 1 << 20

// readLine cuts a line that is longer than the reader's buffer, and shows where it did.
func readLine(reader *bufio.Reader) (string, error) {
	start, err := reader.ReadSlice('\n')
	text := string(start)
	if errors.Is(err, bufio.ErrBufferFull) {
		text += "..."
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = reader.ReadSlice('\n')
	}
	return text, err
}

// parse takes the kubelet's timestamp off a line. The kubelet's own complaints have none.
func (s *source) parse(text string) line {
	l := line{time: s.last, pod: s.pod, container: s.container, text: strings.TrimRight(text, "\r\n")}
	stamp, rest, _ := strings.Cut(l.text, " ")
	if moment, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
		l.time = moment
		l.text = rest
	}
	return l
}
