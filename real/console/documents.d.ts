// What the API answers with: see net/console/documents.cpp.

/** A 64-bit number, or null if it is unknown. */
type Wide = string | null;
type OffsetsByPartition = Record<string, string>;

interface Session {
  access: "open" | "sign-in" | "closed";
  reason: string;
  user: string | null;
  is_simulated: boolean;
}

interface Broker {
  id: number;
  address: string | null;
  rack: string | null;
  is_live: boolean;
  replicas: number;
  leaders: number;
}

interface QuorumNode {
  id: number;
  lag: number;
  is_in_touch: boolean;
}

interface Cluster {
  id: string;
  problems: string[];
  brokers: Broker[];
  quorum: { leader: number; epoch: number; voters: QuorumNode[] } | null;
  quorum_error: string | null;
  topics: number;
  partitions: number;
  offline: number;
  under_replicated: number;
  moving: number;
}

interface TopicSummary {
  name: string;
  is_internal: boolean;
  partition_count: number;
  replicas: number;
  offline: number;
  under_replicated: number;
  records: number;
  written: Wide;
}

interface Partition {
  index: number;
  leader: number | null;
  epoch: number;
  replicas: number[];
  isr: number[];
  start: Wide;
  end: Wide;
}

interface Topic extends TopicSummary {
  id: string;
  partitions: Partition[];
}

interface Setting {
  name: string;
  value: string | null;
  source: string;
  is_read_only: boolean;
  is_secret: boolean;
  meaning: string;
}

/** It has either text or base64. */
interface Excerpt {
  size: number;
  is_cut: boolean;
  text?: string;
  base64?: string;
}

interface FoundRecord {
  partition: number;
  offset: string;
  timestamp: Wide;
  key: Excerpt | null;
  value: Excerpt | null;
  headers: { key: Excerpt; value: Excerpt | null }[];
  header_count: number;
}

interface Findings {
  records: FoundRecord[];
  is_complete: boolean;
  records_seen: number;
  faults: string[];
  from: OffsetsByPartition;
  to: OffsetsByPartition;
  ends: OffsetsByPartition;
}

interface Search {
  topic: string;
  partition?: number;
  order?: "newest" | "oldest";
  from?: OffsetsByPartition;
  to?: OffsetsByPartition;
  since?: number;
  text?: string;
  committed_only?: boolean;
  limit?: number;
}

interface GroupSummary {
  id: string;
  state: string;
  protocol: string;
  assignor: string;
  coordinator: number | null;
  member_count: number;
  lag: number;
  topics: { name: string; lag: number }[];
}

interface Member {
  id: string;
  instance_id: string | null;
  client_id: string;
  host: string;
  partition_count: number;
}

interface Position {
  topic: string;
  partition: number;
  committed: Wide;
  end: Wide;
  lag: number | null;
  member: string;
}

interface Group extends GroupSummary {
  members: Member[];
  positions: Position[];
}

interface OffsetChange {
  topic: string;
  partition: number;
  from: Wide;
  to: string;
}

interface ResetPlan {
  group: string;
  changes: OffsetChange[];
}

interface Simulation {
  t: number;
  faults: { do: string; target: string; since: number }[];
  nodes: { id: number; state: string; address?: string }[];
  story: { t: number; text: string }[];
}

/** What a page is drawn from. The signal fires when the visitor leaves it. */
interface Visit {
  parameters: URLSearchParams;
  signal: AbortSignal;
}

type Content = Node | string;
