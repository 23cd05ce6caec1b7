//go:build unix

package gateway_test

import (
	"strings"
	"testing"

	"github.com/tendonhq/tendon/pkg/events"
)

func TestNamingHardwareRestrictsItsPartsAndAllowsNone(t *testing.T) {
	h := newHome(t, "timeout: 1s", `rules:
  - {action: allow, tool: device_set, kind: lock}
  - {action: deny, device: [Front door, Boiler]}
  - {action: ask, device: Back door}
  - {action: allow, device: Shed}`)
	p := newPeer(t, h.port)
	p.retain("zigbee2mqtt/bridge/devices", `[{"ieee_address":"0x1","friendly_name":"Boiler","definition":{"exposes":[{"type":"switch","endpoint":"l1","features":[
		{"type":"binary","name":"state","property":"state_l1","value_on":"ON","value_off":"OFF","access":7}]}]}}]`)
	for _, entity := range [][2]string{
		{"lock/a", `"name":"Bolt","dev":{"ids":"front"}`}, // one part may name the hardware for all
		{"lock/b", `"name":"Lock","dev":{"ids":["front"],"name":"Front door"}`},
		{"lock/c", `"name":"Latch","dev":{"identifiers":["front"]}`},
		{"lock/d", `"name":"Lock","dev":{"name":"Back door"}`},
		{"switch/e", `"name":"Saw","dev":{"name":"Shed"}`},
	} {
		p.retain("homeassistant/"+entity[0]+"/config", `{"cmd_t":"home/x/set",`+entity[1]+"}")
	}
	h.awaitTold("Shed Saw", known)

	for _, name := range []string{"Front door Lock", "Bolt", "Latch"} {
		h.set(name, object{"state": "unlocked"}).Ended(t, events.Denied)
	}
	h.set("Boiler l1", object{"state": "on"}).Ended(t, events.Denied)
	h.set("Back door Lock", object{"state": "unlocked"}).Asked(t)
	h.set("Shed Saw", object{"state": "on"}).Asked(t)
	if listed := h.call("device_list", nil).Ended(t, events.OK).Output.String(); strings.Count(listed, "(id ") != 2 || len(p.heard()) > 0 {
		t.Errorf("sent %q, and listed:\n%s", p.heard(), listed)
	}
}
