// The JSON that the server sends and accepts. The Rust types of the same names document each member.

export type Format = "plain" | "dynamodb";

export interface Settings {
  example: string;
  files: string[];
  traffic: Traffic;
  max_request_bytes: number;
}

export interface Change {
  path: string[];
  rename: string | null;
  set: boolean;
  compress: boolean;
}

export interface EditRequest {
  format: Format;
  text: string;
  is_replacement: boolean;
  versions: string[];
  changes: Change[];
}

export type EditResponse = { format: Format; item: Evaluation } | { format: Format; error: EditError };

export interface EditError {
  message: string;
  path: string;
  line: number;
  column: number;
}

export interface Evaluation {
  plain: string;
  dynamodb: string;
  rust: string;
  item_count: number;
  resembles_dynamodb: boolean;
  is_new_item: boolean;
  version: string;
  stored_type_count: number;
  size: ItemSize;
  attributes: AttributeNode[];
  what_if: WhatIf | null;
}

export interface ItemSize {
  bytes: number;
  name_bytes: number;
  excess_bytes: number;
  write: Units;
  read: Units;
  strong_read_units: number;
}

export interface Units {
  units: number;
  transaction_units: number;
  block_bytes: number;
  headroom_bytes: number;
  surplus_bytes: number | null;
}

export interface AttributeNode {
  key: string | number;
  tag: string;
  name_bytes: number;
  value_bytes: number;
  bytes: number;
  children?: AttributeNode[];
}

export interface WhatIf {
  size: ItemSize;
  saved_bytes: number;
  dynamodb: string;
  effects: Effect[];
}

export interface Effect {
  path: string;
  bytes_before: number;
  bytes_after: number;
  code: string;
  errors: string[];
  notes: string[];
}

export type Status =
  | { state: "absent" }
  | ({ state: "loading" } & Progress)
  | { state: "failed"; message: string }
  | ({ state: "ready" } & Overview);

export interface Progress {
  read_bytes: number;
  total_bytes: number | null;
  item_count: number;
  is_advising: boolean;
}

export interface Overview {
  totals: Totals;
  entities: { name: string; totals: Totals }[];
  group_attribute: string | null;
  groupable_attributes: string[];
  rejected_count: number;
  errors: string[];
  warnings: string[];
}

export interface Totals {
  item_count: number;
  bytes: number;
  name_bytes: number;
  write_units: number;
  read_units: number;
  oversized_count: number;
  min: number;
  p50: number;
  p90: number;
  p99: number;
  max: number;
}

export interface ProfileView {
  totals: Totals;
  histogram: Bucket[];
  attributes: Tile[];
  largest: LargeItemRow[];
}

export interface Bucket {
  min_bytes: number;
  max_bytes: number;
  item_count: number;
  write_units: number;
  read_units: number;
  ends_write_unit: boolean;
  ends_read_unit: boolean;
}

export interface Tile {
  name: string;
  count: number;
  name_bytes: number;
  bytes: number;
  children: Tile[];
}

export interface LargeItemRow {
  label: string;
  location: string;
  bytes: number;
  write_units: number;
}

export interface Traffic {
  writes: number;
  reads: number;
  table_items: number | null;
}

export interface AdviceView {
  sampled_items: number;
  has_primary_key: boolean;
  average_item_now: AverageItem;
  average_item_after: AverageItem;
  monthly_dollars_now: MonthlyCost;
  monthly_dollars_after: MonthlyCost;
  monthly_dollars_saved: number;
  backfill_dollars: number;
  payback_months: number | null;
  options: StorageOption[];
  option_labels: string[];
  unlisted_option_count: number;
  prices: string;
  code: string;
}

export interface AverageItem {
  bytes: number;
  write_units: number;
  read_units: number;
}

export interface MonthlyCost {
  writes: number;
  reads: number;
  storage: number;
  total: number;
}

export interface StorageOption {
  entity: string | null;
  path: string;
  gives_up: string;
  is_recommended: boolean;
  saved_bytes: number;
  monthly_dollars_saved: number;
  backfill_dollars: number;
  first_year_dollars_saved: number;
}

/** The request body and the response of each path below `api/`. A path without a body uses GET. */
export interface Endpoints {
  settings: { request: undefined; response: Settings };
  item: { request: EditRequest; response: EditResponse };
  table: { request: undefined; response: Status };
  "table/group": { request: { attribute: string | null }; response: Status };
  "table/profile": { request: { entity: string | null }; response: ProfileView };
  "table/item": { request: { entity: string | null; index: number }; response: string };
  "table/advice": { request: Traffic; response: AdviceView };
}
