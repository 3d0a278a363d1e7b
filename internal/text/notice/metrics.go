package notice

// What is said of a result that was compiled from definitions.
const (
	MetricUsed        ID = "metrics.used"
	MetricCovers      ID = "metrics.covers"
	MetricTaken       ID = "metrics.taken"
	MetricMissing     ID = "metrics.missing"
	MetricAmbiguous   ID = "metrics.ambiguous"
	MetricUnknown     ID = "metrics.unknown"
	MetricUnasked     ID = "metrics.unasked"
	MetricNoValue     ID = "metrics.no_value"
	MetricOtherValues ID = "metrics.other_values"
	MetricSplitValue  ID = "metrics.split_value"
	MetricMisfits     ID = "metrics.misfits"
)
