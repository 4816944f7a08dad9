export const engines = {
  engines: {
    open: "Engines",
    title: "Connect an engine",
    engine: "Engine",
    note: "Made from the saved connection. Secrets are never shown.",
    unusable: "{{engine}} cannot use this catalog",
    before: "Before you use it",
    fillIn: "Fill in {{names}}. An engine that writes needs credentials that may write.",
    notes: {
      no_catalog: "These tables are in no catalog. Open each by its path: {{subject}}",
      no_hadoop_catalog:
        "This engine has no Hadoop catalog. To read one table as it is now: {{subject}}",
      dotted_name:
        "Spark allows no dot in a catalog's name, and a JDBC catalog must go by its name in the database, {{subject}}.",
      jars: "Needs on the class path: {{subject}}.",
      python_extras: "Install with: {{subject}}",
      aws_keys:
        "Iceberg's Java client takes the keys for {{subject}} from the environment. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the machine a role.",
      environment: "Set in the engine's environment: {{subject}}",
      gcs_key_file:
        "Save the service account's key as a file, and name it in GOOGLE_APPLICATION_CREDENTIALS.",
      kinit: "This engine reads no keytab. Get a ticket first with kinit, as {{subject}}.",
      percent_encode: "{{subject}} is part of an address, so percent-encode it.",
      shared_files:
        "The catalog or its tables are local files. Every machine of the engine needs them at the same path.",
      hadoop_site:
        "This engine takes Hadoop's settings only from core-site.xml and hdfs-site.xml. Put there: {{subject}}.",
      oss_as_s3:
        "Trino has no file system for oss:// paths. It reads an OSS bucket only through the S3 interface, for tables whose paths start with s3://.",
      azure_sign_in:
        "The way that this catalog signs in to Azure has no setting here. Use {{subject}}.",
      path_map:
        "Engines have no path map, so they look for a moved table's files in the old place.",
      left_out:
        "Left out, because this engine has no such setting or spells it another way: {{subject}}.",
      variable: "A value holds ${, which this engine may read as the start of a variable.",
    },
  },
  others: {
    title: "Tables that are not Iceberg's",
    note: "They are only listed. Their files are not read or charged.",
    count_one: "{{count, number}} other table",
    count_other: "{{count, number}} other tables",
    none: "No other tables were found",
    noneAdvice: "Hive, Delta and Hudi tables in a metastore or in Glue show here after a sweep.",
  },
} as const;
