from harness.gotest import run_go_tests
from harness.seaweed import BUCKET, WRITER


def test_s3_store(seaweed):
    variables = {
        "LAKEHOUSE_TEST_S3_ENDPOINT": seaweed.s3_endpoint,
        "LAKEHOUSE_TEST_S3_VIRTUAL_HOST_ENDPOINT": seaweed.virtual_host_endpoint,
        "LAKEHOUSE_TEST_S3_BUCKET": BUCKET,
        "LAKEHOUSE_TEST_S3_ACCESS_KEY": WRITER.access,
        "LAKEHOUSE_TEST_S3_SECRET_KEY": WRITER.secret,
    }
    run_go_tests("./storage/s3", variables)
