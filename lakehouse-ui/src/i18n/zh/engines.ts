import type { engines as english } from "../en/engines";
import type { Translation } from "../translation";

export const engines: Translation<typeof english> = {
  engines: {
    open: "引擎",
    title: "连接引擎",
    engine: "引擎",
    note: "根据已保存的连接生成，不会显示密钥。",
    unusable: "{{engine}} 无法使用此数据目录",
    before: "使用前须知",
    fillIn: "请填写 {{names}}。需要写入的引擎应使用具备写权限的凭据。",
    notes: {
      no_catalog: "这些表不属于任何数据目录，请按路径逐个打开：{{subject}}",
      no_hadoop_catalog: "该引擎不支持 Hadoop 目录。如需读取某张表的当前状态：{{subject}}",
      dotted_name:
        "Spark 的目录名不能包含点号，而 JDBC 目录必须使用它在数据库中的名称 {{subject}}。",
      jars: "类路径中需要：{{subject}}。",
      python_extras: "安装命令：{{subject}}",
      aws_keys:
        "Iceberg 的 Java 客户端从环境变量读取 {{subject}} 的密钥。请设置 AWS_ACCESS_KEY_ID 和 AWS_SECRET_ACCESS_KEY，或为机器授予角色。",
      environment: "请在引擎的环境变量中设置：{{subject}}",
      gcs_key_file:
        "请将服务账号密钥保存为文件，并在 GOOGLE_APPLICATION_CREDENTIALS 中指定其路径。",
      kinit: "该引擎不读取 keytab。请先用 kinit 以 {{subject}} 的身份获取票据。",
      percent_encode: "{{subject}} 是地址的一部分，需要进行百分号编码。",
      shared_files: "数据目录或其中的表是本地文件，引擎的每台机器都必须能以相同路径访问。",
      hadoop_site:
        "该引擎只从 core-site.xml 和 hdfs-site.xml 读取 Hadoop 配置，请在其中设置：{{subject}}。",
      oss_as_s3:
        "Trino 不支持 oss:// 路径。它只能通过 S3 接口读取 OSS 存储桶，且表的路径须以 s3:// 开头。",
      azure_sign_in: "此数据目录登录 Azure 的方式在该引擎中没有对应配置，请改用 {{subject}}。",
      path_map: "引擎没有路径映射，会到原位置查找已迁移表的文件。",
      left_out: "以下配置在该引擎中不存在或写法不同，已省略：{{subject}}。",
      variable: "有的值包含 ${，该引擎可能将其当作变量的开头。",
    },
  },
  others: {
    title: "非 Iceberg 表",
    note: "仅列出名称，不读取其文件，也不计费。",
    count_other: "{{count, number}} 张其他表",
    none: "未发现其他表",
    noneAdvice: "采集后，Metastore 或 Glue 中的 Hive、Delta 和 Hudi 表会显示在这里。",
  },
};
