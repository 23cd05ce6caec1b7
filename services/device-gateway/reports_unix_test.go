//go:build unix

package gateway_test

import (
	"fmt"
	"slices"
	"testing"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/tendonhq/tendon/pkg/events"
)

// changes spells the state in each event of a change.
func changes(all []events.DeviceEvent) (story []string) {
	for _, e := range all {
		if e.Verb == events.DeviceChanged {
			story = append(story, fmt.Sprint(e.Data.Name, " ", e.Data.State))
		}
	}
	return story
}

func TestACommandIsNoReport(t *testing.T) {
	h := newHome(t, `timeout: 1s, declared: {
  valve: {kind: switch, values: {state: {topic: valve, set: valve, options: {on: "1", off: "0"}}}},
  spy: {kind: sensor, values: {value: {topic: valve}}},
  pump: {kind: fan, values: {speed: {topic: pump, set: pump, field: speed, min: 0, max: 9}}}}`, "mode: bypass")
	p := newPeer(t, h.port)
	p.retain("homeassistant/number/dial/config", `{"name":"dial","stat_t":"dial","cmd_t":"dial"}`)
	p.retain("homeassistant/lock/gate/config", `{"name":"gate","stat_t":"gate","cmd_t":"gate"}`)
	p.wait(p.Subscribe("gate", 0, func(_ mqtt.Client, m mqtt.Message) {
		if string(m.Payload()) == "LOCK" {
			p.Publish("gate", 0, false, "LOCKED")
		}
	}))
	h.awaitTold("gate", known)

	h.set("valve", object{"state": "off"}).Ended(t, events.Unknown, "cannot be told from a command")
	h.set("dial", object{"value": 5}).Ended(t, events.Unknown, "cannot be told from a command")
	h.set("pump", object{"speed": 5}).Ended(t, events.Unknown)
	// What no command looks like is the device's own word.
	h.set("gate", object{"state": "locked"}).Ended(t, events.OK)
	p.say("pump", `{"speed":3,"rssi":-60}`)
	got, want := changes(h.awaitTold("pump", has("speed", 3.0))), []string{"gate map[state:locked]", "pump map[speed:3]"}
	if !slices.Equal(got, want) {
		t.Errorf("told %q, want %q", got, want)
	}
}
