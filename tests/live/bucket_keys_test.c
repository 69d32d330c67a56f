#include "live/vnode/bucket_keys.h"
#include "tests/support/test.h"

#define AWS_KEYS "aws_access_key_id=id\naws_secret_access_key=hidden\n"
#define OSSUTIL_KEYS "[default]\naccessKeyID=id\naccessKeySecret=hidden\n"
#define TWO_PROFILES                                                                               \
    "[work]\naccess_key_id = other\nsecret_access_key = hidden\nendpoint = there\n"                \
    "[profile home]\naws_access_key_id=id\naws_secret_access_key=se=cret\n"

static void expect_keys(const char *text, const char *profile, const char *endpoint)
{
    struct tq_arena arena = { 0 };
    struct tq_bucket_keys keys;
    struct tq_error err;
    REQUIRE(tq_bucket_keys_read(test_text_file("keys", text), profile, &arena, &keys, &err) == 0);
    CU_ASSERT_STRING_EQUAL(keys.of[TQ_BUCKET_KEY_ID], "id");
    CU_ASSERT_STRING_EQUAL(keys.of[TQ_BUCKET_SECRET], "se=cret");
    CU_ASSERT_PTR_NULL(keys.of[TQ_BUCKET_TOKEN]);
    CU_ASSERT_STRING_EQUAL(keys.of[TQ_BUCKET_ENDPOINT] ? keys.of[TQ_BUCKET_ENDPOINT] : "",
                           endpoint);
    tq_arena_free(&arena);
}

static void expect_refusal(const char *path, const char *profile, const char *cause)
{
    struct tq_arena arena = { 0 };
    struct tq_bucket_keys keys;
    struct tq_error err;
    REQUIRE(tq_bucket_keys_read(path, profile, &arena, &keys, &err) != 0);
    ASSERT_CONTAINS(err.cause, cause);
    CU_ASSERT_PTR_NULL(strstr(err.cause, "hidden"));
    tq_arena_free(&arena);
}

TEST(each_tools_file_gives_the_same_keys)
{
    expect_keys("[default]\naws_access_key_id = id\naws_secret_access_key = se=cret\n", NULL, "");
    expect_keys("[Credentials]\nlanguage=EN\nendpoint=oss\naccessKeyID=id\naccessKeySecret=se=cret",
                NULL, "oss");
    expect_keys(
        "[default]\naccess_key = id\naccess_token =\nhost_base = s3\nsecret_key = se=cret\n", NULL,
        "s3");
    expect_keys("[disk]\ntype = local\n[store]\ntype = s3\naccess_key_id = id\n"
                "secret_access_key = se=cret\n",
                NULL, "");
}

TEST(keys_are_read_as_people_save_them)
{
    expect_keys("\xef\xbb\xbf[ default ] \r\n# access_key = old\r\n\r\n"
                "\tAWS_ACCESS_KEY_ID = \"id\" \r\naws_secret_access_key\t= 'se=cret'\r\n",
                NULL, "");
    expect_keys("access_key =\xc2\xa0id  # new\nsecret_key = se=cret ; too\nendpoint = #a b;", NULL,
                "#a b;");
    expect_keys("aws_access_key_id=id\raws_secret_access_key=se=cret\r" TWO_PROFILES, NULL, "");
}

TEST(a_profile_takes_nothing_from_another)
{
    expect_keys(TWO_PROFILES, "home", "");
}

TEST(a_file_without_clear_keys_is_refused_and_not_quoted)
{
    expect_refusal(test_text_file("keys", TWO_PROFILES), NULL, "choose one with `profile`");
    expect_refusal(test_text_file("keys", TWO_PROFILES), "play", "under [play]");
    expect_refusal(test_text_file("keys", "id:hidden\n"), NULL, "has no aws_access_key_id");
    expect_refusal(test_file("keys", "\xff\xfe[\0d\0", 6), NULL, "save it as UTF-8");
    expect_refusal("/dev/zero", NULL, "over 64 KiB");
    expect_refusal("/", NULL, "Is a directory");
}

/* `place` is the provider and the endpoint, or else part of the refusal. */
static void expect_place(const char *text, const char *place)
{
    struct tq_arena arena = { 0 };
    struct tq_bucket_keys keys;
    struct tq_error err;
    REQUIRE(tq_bucket_keys_read(test_text_file("keys", text), NULL, &arena, &keys, &err) == 0);
    if (tq_bucket_keys_locate(&keys, &arena, &err) == 0)
        snprintf(err.cause, sizeof err.cause, "%s %s", keys.of[TQ_BUCKET_PROVIDER],
                 keys.of[TQ_BUCKET_ENDPOINT] ? keys.of[TQ_BUCKET_ENDPOINT] : "nowhere");
    ASSERT_CONTAINS(err.cause, place);
    tq_arena_free(&arena);
}

TEST(only_amazons_keys_go_to_amazon)
{
    expect_place(AWS_KEYS "region=eu-west-1", "AWS nowhere");
    expect_place(AWS_KEYS "provider=Ceph\nregion=here", "needs an `endpoint`");
    expect_place(AWS_KEYS "endpoint=oss-accelerate.aliyuncs.com", "Alibaba oss-accelerate.");
    expect_place(OSSUTIL_KEYS, "needs an `endpoint`");
    expect_place(OSSUTIL_KEYS "region=cn-hangzhou", "Alibaba oss-cn-hangzhou.aliyuncs.com");
    expect_place(OSSUTIL_KEYS "region=oss-cn-beijing", "Alibaba oss-cn-beijing.aliyuncs.com");
    expect_place(OSSUTIL_KEYS "endpoint=http://store:9000", "Other http://store:9000");
}
