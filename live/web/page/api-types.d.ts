// The records of docs/web-api.md and docs/protocol.md, for the type checker. This is not served.

export interface Amounts {
  millicores?: number;
  memory_mib?: number;
  disk_mib?: number;
  milligpus?: number;
}

export interface Request extends Amounts {
  vnodes?: number;
  apart?: boolean;
  has_total?: boolean;
  exclusive?: boolean;
  features?: string;
  licences?: Record<string, number>;
}

export interface Instances {
  total: number;
  running?: number;
  completed?: number;
  failed?: number;
}

export interface Used {
  ran_ms?: number;
  cpu_ms?: number;
  peak_memory_mib?: number;
  memory_mib?: number;
}

export type Indices = [first: number, last: number, step: number][];

export interface Job {
  id: number;
  name?: string;
  user: string;
  group?: string;
  account?: string;
  queue?: string;
  qos?: string;
  priority?: number;
  state: "waiting" | "held" | "running" | "suspended" | "finished";
  is_ending?: boolean;
  holds?: string;
  hold_until_ms?: number;
  after?: { kind: string; job: number }[];
  outcome?: string;
  message?: string;
  exit_code?: number;
  signal?: number;
  submit_ms: number;
  eligible_ms?: number;
  start_ms?: number;
  last_start_ms?: number;
  end_ms?: number;
  attempts?: number;
  limit_ms?: number;
  request?: Request;
  is_rerunnable?: boolean;
  task_count?: number;
  instances?: Instances;
  indices?: Indices;
  nodes?: string;
  held_millicores?: number;
  used?: Used;
  slurm_job?: string;
}

export type Group = "running" | "waiting" | "blocked" | "finished";

export interface QueuedJob extends Job {
  listed_as: Group;
  place?: number;
  cause?: string;
  held_by?: string;
  forecast?: { start_ms?: number; end_ms?: number; refusal?: string };
}

export interface Task {
  name?: string;
  type?: string;
  queue?: string;
  limit_ms?: number;
  request?: Request;
  after?: { kind: string; task: number }[];
  indices?: Indices;
  instances: Required<Instances>;
}

export interface Attempt {
  id: number;
  job: number;
  task: number;
  instance: number;
  index?: number;
  attempt: number;
  state: "running" | "suspended" | "stopping" | "finished";
  type?: "prepare" | "release";
  is_final?: boolean;
  count?: number;
  remark?: string;
  eligible_ms?: number;
  start_ms?: number;
  end_ms?: number;
  suspended_ms?: number;
  limit_ms?: number;
  reason?: string;
  nodes?: string;
  runs?: (Amounts & { node: string; vnodes: number })[];
  held?: Amounts;
  outcome?: string;
  message?: string;
  exit_code?: number;
  signal?: number;
  used?: Used;
  outputs?: { vnode: number; stdout?: string; stderr?: string }[];
}

export interface ClusterNode {
  name: string;
  class?: string;
  features?: string[];
  health: "up" | "drained" | "down";
  power?: "on" | "off" | "booting";
  note?: string;
  capacity: Amounts;
  held?: Amounts;
  attempts?: (Amounts & { id: number; job: number })[];
}

export interface Nodes {
  nodes: ClusterNode[];
  total: number;
  health: Record<ClusterNode["health"], number>;
}

export interface Bar extends Amounts {
  job: number;
  name?: string;
  user: string;
  task?: number | string;
  start_ms: number;
  end_ms?: number;
  is_running?: boolean;
  nodes?: string;
}

export interface Reservation {
  name: string;
  start_ms: number;
  end_ms: number;
}

export interface Share {
  kind: "account" | "user";
  name: string;
  parent?: string;
  depth?: number;
  target?: number;
  usage?: number;
  factor?: number;
  millicores?: number;
  running?: number;
  waiting?: number;
}

export interface Info {
  version: string;
  name?: string;
  now_ms: number;
  user: string;
  is_operator?: boolean;
  is_shared?: boolean;
  executor?: string;
}

export interface Surveyed {
  surveyed_ms?: number;
  is_cut_short?: boolean;
}

export interface Queue extends Surveyed {
  jobs: QueuedJob[];
  total: number;
  counts: Partial<Record<Group, number>>;
  now_ms: number;
}

export type LoadStep = [time_ms: number, millicores: number, memory_mib: number, milligpus: number];

export interface Plan extends Surveyed {
  now_ms: number;
  capacity?: Amounts;
  bars?: Bar[];
  bars_left_out?: number;
  load?: LoadStep[];
  reservations?: Reservation[];
}

export interface Shares extends Surveyed {
  has_fairshare?: boolean;
  shares?: Share[];
  shares_left_out?: number;
}

export interface Output {
  path: string;
  text: string;
  offset: number;
  next: number;
  size: number;
  is_finished?: boolean;
}

export interface NodeUsage {
  node: string;
  millicores: number;
  memory_mib: number;
  is_total?: boolean;
  points: [ran_ms: number, millicores: number, memory_mib: number][];
}

export interface Template {
  name: string;
  is_default?: boolean;
  least_priority?: number;
  most_priority?: number;
  default_priority?: number;
  default_queue?: string;
  default_location?: string;
  queues?: string[];
  locations?: string[];
}

export interface Choices {
  home: string;
  queues: { name: string; is_default?: boolean; priority_cap?: number }[];
  templates: Template[];
  locations: string[];
  features: string[];
  images: Record<string, string[]>;
}

export interface Preview {
  warnings: string[];
  now_ms: number;
  start_ms?: number;
  end_ms?: number;
  held_by?: string;
  is_cut_short?: boolean;
}

/** A job, a task or a part of one, with the keys of a job file. */
export type JobFile = Record<string, any>;

/** Where a refused job is at fault. */
export interface Field {
  key?: string;
  task?: number;
  item?: number;
  part?: string;
}

/** What each operation gives. */
export interface Replies {
  info: Info;
  "sign-out": object;
  queue: Queue;
  plan: Plan;
  shares: Shares;
  nodes: Nodes;
  jobs: { jobs: Job[]; unknown?: number[]; next?: number };
  job: { job: Job; tasks: Task[]; submission?: { job: JobFile } & Record<string, any> };
  attempts: { attempts: Attempt[]; next?: number; newest?: number };
  output: Output;
  usage: { attempt: number; nodes: NodeUsage[]; nodes_left_out?: number };
  choices: Choices;
  preview: Preview;
  "read-file": { job?: JobFile; task?: JobFile; warnings?: string[] };
  "write-file": { text: string };
  submit: { id: number; warnings: string[] };
  modify: { warnings: string[] };
  cancel: object;
  hold: object;
  release: object;
  requeue: object;
}
