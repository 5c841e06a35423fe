package fit_test

import (
	"fmt"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/channel/fit"
)

// sound measures a model every millisecond. Real rows come from csi.ReadFile.
func sound(m *channel.Model, rows int) *csi.Cleaned {
	fading, _ := channel.NewFading(m, 20, 1)
	set := &csi.Set{Subcarriers: csi.Legacy(), SpacingHz: csi.DefaultSpacingHz}
	for i := range rows {
		seconds := float64(i) / 1000
		h := fading.Response(seconds)
		set.Times, set.Rows = append(set.Times, seconds), append(set.Rows, h[:])
	}
	cleaned, _ := csi.Clean(set, csi.CleanOptions{})
	return cleaned
}

func ExampleFit() {
	office, _ := channel.Load("hiperlan-a")
	report, _ := fit.Fit(sound(office.WithDoppler(100), 2000), fit.Options{})
	fmt.Printf("about %.0f0 ns and %.0f0 Hz\n", report.RMSDelayNs/10, *report.DopplerHz/10)
	// Output: about 50 ns and 100 Hz
}

func ExamplePaths() {
	echo := &channel.Model{Taps: []channel.Tap{{Fixed: true}, {Fixed: true, DelayNs: 30, PowerDB: -6}}}
	resolved, _ := fit.Paths(sound(echo, 1), fit.PathOptions{})
	first, second := resolved.Paths[0], resolved.Paths[1]
	fmt.Printf("%.1f ns later, %.1f dB\n", second.DelayNs, second.GainDB-first.GainDB)
	// Output: 30.0 ns later, -6.0 dB
}

func ExampleReduceResponse() {
	echo := &channel.Model{Taps: []channel.Tap{{Fixed: true}, {Fixed: true, DelayNs: 100, PowerDB: -6}}}
	small, _ := fit.ReduceResponse(sound(echo, 1), fit.Goal{Error: 0.05})
	fmt.Println("order", small.Order)
	// Output: order 2
}

func ExampleReduceTaps() {
	hall, _ := channel.Load("hiperlan-e")
	small, _ := fit.ReduceTaps(hall, fit.Goal{Order: 8})
	fmt.Printf("%d taps, %.0f ns\n", len(small.Model.Taps), small.Model.RMSDelayNs())
	// Output: 8 taps, 248 ns
}

func ExampleTrainClassifier() {
	capture := func(name string) fit.Labelled {
		m, _ := channel.Load(name)
		return fit.Labelled{Label: name, Set: &sound(m.WithDoppler(400), 100).Set}
	}
	classifier, _, _ := fit.TrainClassifier([]fit.Labelled{capture("exp-25"), capture("exp-150")}, fit.ClassifyOptions{})
	hall, _ := channel.Load("exp-200")
	labels, _ := classifier.Classify(&sound(hall, 1).Set)
	fmt.Println(classifier.Labels[labels[0]])
	// Output: exp-150
}
