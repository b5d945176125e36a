import { type Action, pageOf, Refusal } from "../action.ts";
import { chinaTime, type Task, type Wire } from "../world.ts";
import { ackAction } from "./models.ts";
import { clusterOf } from "./state.ts";

const brief = ({ id, type, state, createdAt, error }: Task): Wire => ({
  task_id: id,
  task_type: type,
  state,
  created: chinaTime(createdAt),
  error: state === "fail" ? error : undefined,
});

export const taskActions: Action[] = [
  ackAction("DescribeTaskInfo", "GET /tasks/:task", ({ world, ids: { task: id = "" } }) => {
    const task = Object.hasOwn(world.tasks, id) ? world.tasks[id] : undefined;
    if (!task) throw new Refusal(404, "ErrorTaskNotFound", `task ${id} not found`);
    const { clusterId, poolId, results, events, state, details } = task;
    const target = { id: poolId ?? clusterId, type: poolId ? "nodepool" : "cluster" };
    return {
      ...brief(task),
      cluster_id: clusterId,
      target,
      task_result: results,
      events,
      current_stage: state === "running" && details.drain ? "DrainNodes" : undefined,
    };
  }),

  ackAction("DescribeClusterTasks", "GET /clusters/:cluster/tasks", (call) => {
    const { id } = clusterOf(call);
    const tasks = Object.values(call.world.tasks).filter(({ clusterId }) => clusterId === id);
    const { items, info } = pageOf(tasks.reverse(), call.query.page_number, call.query.page_size, 100);
    return { tasks: items.map(brief), page_info: info };
  }),
];
