import type { views as english } from "../en/views";
import type { Translation } from "../translation";

export const views: Translation<typeof english> = {
  views: {
    view: "视图",
    count_other: "{{count, number}} 个视图",
    none: "未发现视图",
    noneAdvice: "采集后，Hive、Glue、JDBC 和 REST 目录中的视图会显示在这里。",
    states: {
      active: "现有视图",
      dropped: "已删除",
      untracked: "已停止跟踪",
      all: "全部视图",
    },
    stateWhy: {
      dropped: "数据目录中已没有该视图，其各版本仍保留在此。",
      untracked: "已不再采集该视图，其各版本仍保留在此。",
    },
    iceberg: "Iceberg 视图",
    native: "{{engine}} 视图",
    nativeNote: "Metastore 只保存该视图当前的 SQL，此处的版本来自历次采集。",
    dialect: "方言",
    versions: "版本数",
    changed: "最近变更",
    history: "版本历史",
    version: "版本 {{number}}",
    expired: "已过期",
    firstSeen: "时间为首次采集到的时间",
    compare: "对比版本",
    noComparison: "不对比",
    against: "相对版本 {{number}} 的变更",
    lines: "新增 {{added, number}} 行，删除 {{removed, number}} 行",
    sameSql: "SQL 没有变化",
    otherDialect: "对比的是 {{dialect}} SQL",
    scope: "名称在 {{scope}} 中解析",
    scopeBefore: "此前为 {{scope}}",
    noSql: "此版本没有 SQL。",
    columns: "列",
    about: "视图信息",
    stale: "内容可能已过时：最近一次采集未能读取该视图",
    neverRead: "从未成功读取该视图",
  },
};
