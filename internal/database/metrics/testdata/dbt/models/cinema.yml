models:
  - name: days
    time_spine: {standard_granularity_column: date_day}
    columns: [{name: date_day, granularity: day}]

seeds:
  - name: tickets
    description: One row for each seat sold
    columns:
      - {name: ticket_id, data_tests: [unique, not_null]}
      - name: kind
        description: Who the seat is for
        data_tests: [{accepted_values: {arguments: {values: [adult, child, senior]}}}]
      - name: screening_id
        data_tests: [{relationships: {arguments: {to: ref('screenings'), field: screening_id}}}]
  - name: screenings
    columns: [{name: screening_id, data_tests: [unique]}]

semantic_models:
  - name: films
    model: ref('films')
    entities: [{name: film, type: primary, expr: film_id}]
    dimensions:
      - {name: genre, type: categorical}
      - {name: length, type: categorical, expr: "case when minutes > 100 then 'long' else 'short' end"}
  - name: venues
    model: ref('venues')
    entities: [{name: venue, type: primary, expr: venue_id}]
    dimensions: [{name: town, type: categorical}]
  - name: screenings
    model: ref('screenings')
    defaults: {agg_time_dimension: starts_at}
    entities:
      - {name: screening, type: primary, expr: screening_id}
      - {name: film, type: foreign, expr: film_id}
      - {name: venue, type: foreign, expr: venue_id}
    dimensions:
      - {name: kind, type: categorical}
      - {name: starts_at, type: time, type_params: {time_granularity: day}}
    measures: [{name: shows, agg: count, expr: screening_id}]
  - name: tickets
    model: ref('tickets')
    defaults: {agg_time_dimension: sold_on}
    entities:
      - {name: ticket, type: primary, expr: ticket_id}
      - {name: screening, type: foreign, expr: screening_id}
    dimensions:
      - {name: kind, type: categorical}
      - {name: sold_on, type: time, expr: cast(sold_at as date), type_params: {time_granularity: day}}
    measures:
      - {name: seats, agg: sum, expr: 1}
      - {name: box_office, agg: sum, expr: price}
      - {name: mean_price, agg: average, expr: price}
      - {name: top_price, agg: max, expr: price}
      - {name: middle_price, agg: median, expr: price}
      - {name: viewers, agg: count_distinct, expr: viewer}
      - {name: online_seats, agg: sum_boolean, expr: is_online = 1}
  - name: snacks
    model: ref('snacks')
    defaults: {agg_time_dimension: bought_at}
    entities:
      - {name: snack, type: primary, expr: snack_id}
      - {name: venue, type: foreign, expr: venue_id}
    dimensions: [{name: bought_at, type: time, type_params: {time_granularity: day}}]
    measures: [{name: snack_sales, agg: sum, expr: amount}]

metrics:
  - {name: shows, label: Shows, type: simple, type_params: {measure: shows}}
  - {name: seats, label: Admissions, description: Seats sold, type: simple, type_params: {measure: seats}}
  - {name: box_office, label: Box office, type: simple, type_params: {measure: box_office}}
  - {name: mean_price, label: Mean price, type: simple, type_params: {measure: mean_price}}
  - {name: top_price, label: Top price, type: simple, type_params: {measure: top_price}}
  - {name: viewers, label: Viewers, type: simple, type_params: {measure: viewers}}
  - {name: online_seats, label: Online seats, type: simple, type_params: {measure: online_seats}}
  - {name: snack_sales, label: Snack sales, type: simple, type_params: {measure: {name: snack_sales, fill_nulls_with: 0}}}
  - name: drama_seats
    label: Drama seats
    type: simple
    type_params: {measure: seats}
    filter: "{{ Dimension('film__genre', entity_path=['screening']) }} = 'drama' or {{ Dimension('screening__kind') }} = '3d'"
  - name: early_seats
    label: Early seats
    type: simple
    type_params: {measure: seats}
    filter: "{{ TimeDimension('metric_time', 'day') }} <= '2025-01-15'"
  - name: child_share
    label: Child share
    type: ratio
    type_params:
      numerator: {name: seats, filter: "{{ Dimension('ticket__kind') }} = 'child'"}
      denominator: seats
  - {name: seats_per_show, label: Seats per show, type: ratio, type_params: {numerator: seats, denominator: shows}}
  - name: income
    label: Income
    type: derived
    type_params: {expr: box_office + food, metrics: [{name: box_office}, {name: snack_sales, alias: food}]}
  - name: income_per_show
    label: Income per show
    type: derived
    type_params: {expr: income / shows, metrics: [{name: income}, {name: shows}]}

  # These are not supported.
  - {name: middle_price, label: Middle price, type: simple, type_params: {measure: middle_price}}
  - {name: seats_so_far, label: Seats so far, type: cumulative, type_params: {measure: seats}}
  - name: seat_growth
    label: Seat growth
    type: derived
    type_params: {expr: seats - before, metrics: [{name: seats}, {name: seats, alias: before, offset_window: 1 month}]}
