package config

func (l *loader) retention() {
	if l.Retention > 0 {
		l.loosens("retention", "deletes conversations that have been idle for %s, and the record of what they did", l.Retention.inWords())
	}
}
