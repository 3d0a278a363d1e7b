package notice

// The words of a chart, and the notes on it.
const (
	ChartTitle          ID = "chart.title"
	ChartNoLabel        ID = "chart.no_label"
	ChartOthers         ID = "chart.others"
	ChartShades         ID = "chart.shades"
	ChartFirstOnly      ID = "chart.first_only"
	ChartFirstRowsOnly  ID = "chart.first_rows_only"
	ChartLargestSeries  ID = "chart.largest_series"
	ChartSmallestJoined ID = "chart.smallest_joined"
	ChartGaps           ID = "chart.gaps"
	ChartUndrawable     ID = "chart.undrawable"
	ChartLeftOut        ID = "chart.left_out"
	ChartLopsided       ID = "chart.lopsided"
	ChartUneven         ID = "chart.uneven"
	ChartNotFromZero    ID = "chart.not_from_zero"
	ChartLettersMissing ID = "chart.letters_missing"
)
