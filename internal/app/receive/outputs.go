package receive

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/conformance"
	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/app/live"
	"github.com/dot11a/dot11a/internal/app/pcap"
	"github.com/dot11a/dot11a/internal/app/transfer"
	"github.com/dot11a/dot11a/internal/atomicfile"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

// outputs is everywhere that the frames and samples of one reception go. Those
// that were not asked for are nil.
type outputs struct {
	Options
	in *endpoint.Input

	streams  []*stream
	recorder *recorder
	survey   *conformance.Survey
	page     *live.Server
	file     *atomicfile.File
	pieces   transfer.Receiver

	unhurried bool // no reader is waiting for each frame
	flushed   time.Time
	notes     []string
}

// open creates the files, so that a bad name is found before any work is done.
func (o *outputs) open() (err error) {
	if o.printsLines() {
		err = o.addStream("-", o.lineRecords)
	}
	if err == nil && o.Pcap != "" {
		err = o.addStream(o.Pcap, o.pcapRecords)
	}
	if err == nil && o.CSI != "" {
		err = o.addStream(o.CSI, csiRecords)
	}
	if err == nil && o.Data != "" {
		o.file, err = atomicfile.Create(o.Data)
	}
	if err == nil && o.Plot != "" {
		o.survey, err = conformance.NewSurvey(o.in, o.Width, o.Plot)
	}
	if err == nil && o.Record != "" {
		var w *iqfile.Writer
		if w, err = iqfile.Create(recordTarget(o.Record, o.in)); err == nil {
			o.recorder = &recorder{Writer: w, in: o.in, width: o.Width, swapped: o.SwapIQ}
		}
	}
	if err == nil && o.Annotate && (o.recorder == nil || !o.recorder.SigMF()) {
		err = cli.Usagef("--annotate writes into a SigMF recording: pass --record NAME.sigmf-meta too")
	}
	if err != nil {
		return err
	}
	// Wireshark waits for the header.
	return o.flush()
}

func (o *outputs) addStream(name string, start func(*stream) error) error {
	s, err := newStream(name)
	if err != nil {
		return err
	}
	o.streams = append(o.streams, s)
	return start(s)
}

func (o *outputs) lineRecords(s *stream) error {
	brief := cli.IsTerminal(os.Stdout)
	s.record = func(h *endpoint.Heard) error {
		if o.JSON {
			s.pending = appendJSON(s.pending, h, o.Width)
		} else {
			s.pending = appendText(s.pending, h, o.Width, brief)
		}
		return nil
	}
	return nil
}

func (o *outputs) pcapRecords(s *stream) error {
	w, err := pcap.NewWriter(s, o.Width)
	s.record = func(h *endpoint.Heard) error {
		return w.Write(&h.Frame, pcap.Reception{Time: h.Time, Elapsed: h.Elapsed, Frequency: h.Frequency})
	}
	return err
}

// csiRecords takes the radio's gain out, so that its steps do not pass for fading.
func csiRecords(s *stream) error {
	w, err := csi.NewWriter(s, csi.Legacy())
	s.record = func(h *endpoint.Heard) error {
		if h.Unsteady {
			return nil
		}
		row := h.Channel
		if h.HasGain {
			scale := complex(float32(decibel.Amplitude(-h.GainDB)), 0)
			for k := range row {
				row[k] *= scale
			}
		}
		return w.Write(h.Elapsed.Seconds(), row[:])
	}
	return err
}

func (o *outputs) frame(h *endpoint.Heard) error {
	for _, s := range o.streams {
		if err := s.add(h); err != nil {
			return err
		}
	}
	if o.Annotate {
		o.recorder.annotate(h)
	}
	if o.survey != nil {
		o.survey.Add(h)
	}
	if o.page != nil {
		summary := ""
		if h.HasHeader {
			summary = h.Header.String()
		}
		o.page.Frame(&h.Frame, summary)
	}
	if o.file != nil && h.Status == phy.OK && o.pieces.Add(h.PSDU) {
		return o.saveFile()
	}
	return nil
}

// saveFile runs as soon as the file is whole. A radio then has no more to do.
func (o *outputs) saveFile() error {
	w := bufio.NewWriterSize(o.file, 1<<20)
	if err := cmp.Or(o.pieces.Save(w), w.Flush()); err != nil {
		return err
	}
	if err := o.file.Commit(); err != nil {
		return err
	}
	o.note("wrote %s to %s, and the digest matches", cli.Count(o.pieces.Size(), "byte"), o.file.Name())
	if o.in.IsRadio() {
		return endpoint.ErrEnough
	}
	return nil
}

func (o *outputs) idle() error {
	if o.unhurried && time.Since(o.flushed) < 100*time.Millisecond {
		return nil
	}
	return o.flush()
}

func (o *outputs) flush() error {
	o.flushed = time.Now()
	for _, s := range o.streams {
		if err := s.flush(); err != nil {
			return err
		}
	}
	return nil
}

// spareEarlier drops the outputs that would replace a file, when no sample came:
// that is what the second half of a pipe sees if the first half fails.
func (o *outputs) spareEarlier() {
	const unchanged = "the earlier %s is unchanged, since no samples came"
	o.streams = slices.DeleteFunc(o.streams, func(s *stream) bool {
		if s.file.Replaces() {
			o.note(unchanged, s.file.Name())
			s.file.Close()
		}
		return s.file.Replaces()
	})
	if o.recorder != nil {
		if _, replaces := o.recorder.StepAside(); replaces {
			o.note(unchanged, o.Record)
			o.recorder.Abort()
			o.recorder = nil
		}
	}
}

// finish gives the files their names. Those of a reception that was cut short
// replace no earlier file.
func (o *outputs) finish(whole bool) error {
	var errs []error
	for _, s := range o.streams {
		if errs = append(errs, s.flush()); s.failed {
			s.file.Abandon()
			continue
		}
		if name := s.file.Name(); !whole && s.file.Replaces() {
			s.file.StepAside()
			o.noteAside(name, s.file.Name())
		}
		errs = append(errs, s.file.Commit())
	}
	if o.recorder != nil && !o.recorder.failed {
		if !whole {
			if name, moved := o.recorder.StepAside(); moved {
				o.noteAside(o.Record, name)
			}
		}
		errs = append(errs, o.recorder.Close())
	}
	if o.survey != nil {
		errs = append(errs, o.survey.Plot(whole))
	}
	if o.file != nil {
		if o.pieces.Others() {
			o.note("pieces of another file were on the air too, and were not saved")
		}
		if err := o.pieces.Err(); err != nil {
			errs = append(errs, fmt.Errorf("%s was not written: %w", o.file.Name(), err))
		}
	}
	return errors.Join(errs...)
}

func (o *outputs) note(format string, args ...any) {
	o.notes = append(o.notes, fmt.Sprintf(format, args...))
}

func (o *outputs) noteAside(name, aside string) {
	o.note("the earlier %s is unchanged; what was received is in %s", name, aside)
}

// discard removes whatever finish did not keep.
func (o *outputs) discard() {
	for _, s := range o.streams {
		s.file.Close()
	}
	if o.recorder != nil {
		o.recorder.Abort()
	}
	if o.file != nil {
		o.file.Close()
	}
}
