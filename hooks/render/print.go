package render

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

func (r *Run) children() ([]map[string]any, error) {
	children := []map[string]any{}
	for _, parent := range r.Parents {
		var reply mc.Reply
		if err := utiljson.Unmarshal(r.replies[parent], &reply); err != nil {
			return nil, err
		}
		children = append(children, reply.Children...)
	}
	return children, nil
}

// PrintYAML writes the children of the last answers, a document for each.
func (r *Run) PrintYAML(out io.Writer) error {
	children, err := r.children()
	if err != nil {
		return err
	}
	for _, child := range children {
		document, err := yaml.Marshal(child)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "---\n%s", document); err != nil {
			return err
		}
	}
	return nil
}

// PrintJSON writes the children of the last answers as a List.
func (r *Run) PrintJSON(out io.Writer) error {
	children, err := r.children()
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string]any{"apiVersion": "v1", "kind": "List", "items": children})
}

// PrintSteps writes what Metacontroller would do, in order.
func (r *Run) PrintSteps(out io.Writer) error {
	var text strings.Builder
	var previous simulator.Event
	number := 0
	for _, event := range r.world.Events {
		if !slices.Contains(r.Parents, event.Parent) {
			continue
		}
		if event.Step != previous.Step || event.Parent != previous.Parent {
			number++
			fmt.Fprintf(&text, "%d. %s\n", number, event.Parent)
		}
		fmt.Fprintf(&text, "     %s\n", event)
		previous = event
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// PrintReadiness writes a line for each parent that has been synced.
func (r *Run) PrintReadiness(out io.Writer) {
	for _, parent := range r.Parents {
		if ready := r.condition(parent, api.ConditionReady); ready != nil {
			_, _ = fmt.Fprintf(out, "%s: Ready=%s (%s): %s\n", parent, ready.Status, ready.Reason, ready.Message)
		}
	}
}
