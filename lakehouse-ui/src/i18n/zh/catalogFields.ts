import type { catalogFields as english } from "../en/catalogFields";
import type { Translation } from "../translation";

export const catalogFields: Translation<typeof english> = {
  restUri: {
    label: "地址",
    help: "服务的基础地址，不含 /v1。",
  },
  restWarehouse: {
    label: "仓库",
    help: "仓库名称或位置（如服务端要求）。",
  },
  token: {
    label: "Bearer 令牌",
    help: "加密保存，且不再显示。",
  },
  credential: {
    label: "OAuth2 凭据",
    help: "格式为 client-id:client-secret。",
  },
  oauthServer: {
    label: "OAuth2 令牌地址",
    help: "若由数据目录自行签发令牌，请留空。",
  },
  scope: {
    label: "OAuth2 作用域",
    help: "留空则使用默认值 catalog。",
  },
  sqlUri: {
    label: "数据库地址",
    help: "JDBC 或 SQLAlchemy 格式的 URL。",
  },
  catalogName: {
    label: "数据库中的目录名",
    help: "引擎使用的目录名；与上方名称相同时可留空。",
  },
  warehouse: {
    label: "仓库",
    help: "存放各命名空间的目录：服务器本机路径或任意存储上的路径。",
  },
  locations: {
    label: "表位置",
    help: "每行一个表目录或元数据文件，可指定名称。",
  },
  tablesWarehouse: {
    label: "搜索目录",
    help: "其下找到的所有表也会被采集。",
  },
  endpoint: {
    label: "端点",
    help: "使用 Amazon S3 时请留空。",
  },
  region: {
    label: "区域",
    help: "存储桶所在的区域。",
  },
  accessKey: {
    label: "访问密钥 ID",
    help: "只需具备读取和列举权限。",
  },
  secretKey: {
    label: "私有访问密钥",
    help: "加密保存，且不再显示。",
  },
  signingRegion: {
    label: "签名区域",
    help: "目录服务所在的区域。",
  },
  signingName: {
    label: "服务名",
    help: "glue 或 s3tables；留空则为 execute-api。",
  },
  vended: {
    label: "始终使用数据目录下发的存储凭据",
    help: "不勾选时，仅在下方未设置凭据时才申请。",
  },
  instance: {
    label: "使用本机的云身份",
    help: "服务器环境中没有凭据时使用。",
  },
  hiveUri: {
    label: "Metastore 地址",
    help: "用逗号分隔；某个地址不可用时尝试下一个。",
  },
  hiveConf: {
    label: "Hive 配置目录",
    help: "包含 hive-site.xml，可由它提供地址。",
  },
  keytab: {
    label: "Keytab 文件",
    help: "服务器所在机器上的文件。",
  },
  principal: {
    label: "主体（Principal）",
    help: "用于登录的身份。",
  },
  krb5: {
    label: "Kerberos 配置文件",
    help: "留空则使用 /etc/krb5.conf。",
  },
  metastorePrincipal: {
    label: "Metastore 的主体",
    help: "hive-site.xml 中已有时可留空。",
  },
  glueRegion: {
    label: "区域",
    help: "数据目录所在的区域。",
  },
  glueId: {
    label: "目录 ID",
    help: "留空则使用本账号的目录。",
  },
  glueEndpoint: {
    label: "Glue 端点",
    help: "使用 Amazon 官方端点时请留空。",
  },
  role: {
    label: "要代入的角色",
    help: "角色的 ARN。",
  },
  externalId: {
    label: "外部 ID",
    help: "角色有此要求时填写。",
  },
  roleKey: {
    label: "访问密钥 ID",
    help: "留空则以服务器自身的身份代入角色。",
  },
  sqliteUri: {
    label: "数据库地址",
    help: "服务器所在机器上的文件。",
  },
  databaseUser: {
    label: "用户名",
    help: "只读用户即可。",
  },
  databasePassword: {
    label: "密码",
    help: "加密保存。",
  },
  engineWarehouse: {
    label: "仓库",
    help: "仅用于生成引擎配置。",
  },
  addressing: {
    label: "寻址方式",
    help: "存储桶名称所在的位置。",
  },
  hadoopConf: {
    label: "Hadoop 配置目录",
    help: "留空则使用 HADOOP_CONF_DIR。",
  },
  hdfsUser: {
    label: "用户名",
    help: "未启用 Kerberos 时的读取身份。",
  },
  proxyUser: {
    label: "代理用户",
    help: "要代理的其他用户。",
  },
  ossEndpoint: {
    label: "端点",
    help: "存储桶所在地域的端点。",
  },
  gcsProject: {
    label: "项目",
    help: "可选。",
  },
  gcsEndpoint: {
    label: "端点",
    help: "使用 Google 官方端点时请留空。",
  },
  gcsKey: {
    label: "服务账号密钥",
    help: "JSON 文件的内容。加密保存，且不再显示。",
  },
  gcsKeyFile: {
    label: "服务账号密钥文件",
    help: "服务器所在机器上的 JSON 文件。",
  },
  gcsToken: {
    label: "访问令牌",
    help: "令牌会过期，仅适合试用。",
  },
  azureAccount: {
    label: "存储账户",
    help: "只填账户名。",
  },
  azureEndpoint: {
    label: "端点",
    help: "留空则使用表路径中的地址。",
  },
  azureKey: {
    label: "账户密钥",
    help: "加密保存。",
  },
  sas: {
    label: "SAS 令牌",
    help: "只需具备读取和列举权限。",
  },
  connectionString: {
    label: "连接字符串",
    help: "加密保存，且不再显示。",
  },
  azureClient: {
    label: "客户端 ID",
    help: "应用程序的 ID。",
  },
  azureSecret: {
    label: "客户端密码",
    help: "加密保存。",
  },
  azureTenant: {
    label: "租户 ID",
    help: "目录（租户）的 ID。",
  },
  limit: {
    label: "请求上限",
    help: "同时进行的最大请求数。",
  },
};
