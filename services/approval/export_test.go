package approval

var Notify = notify
