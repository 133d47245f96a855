#include "capture/bytes.h"

#include "support/check.h"

static const uint8_t counting[] = {1, 2, 3, 4, 5, 6, 7, 8};

static void reads_either_byte_order(void **state G_GNUC_UNUSED)
{
    BytesReader reader = bytes_reader(counting, sizeof counting);
    assert_int_equal(bytes_u8(&reader), 1);
    assert_int_equal(bytes_u16(&reader), 0x0302);
    reader.big_endian = true;
    assert_int_equal(bytes_u32(&reader), 0x04050607);
    bytes_seek(&reader, 0);
    assert_int_equal(bytes_u64(&reader), 0x0102030405060708);
    assert_false(reader.overrun);
}

static void remembers_an_overrun(void **state G_GNUC_UNUSED)
{
    BytesReader reader = bytes_reader(counting, 3);
    assert_false(bytes_match(&reader, counting, 4));
    assert_false(reader.overrun);
    assert_int_equal(bytes_u32(&reader), 0);
    assert_int_equal(bytes_left(&reader), 0);
    bytes_seek(&reader, 0);
    assert_true(reader.overrun);
}

static void a_part_ends_where_it_was_cut(void **state G_GNUC_UNUSED)
{
    BytesReader reader = bytes_reader(counting, sizeof counting);
    BytesReader part = bytes_part(&reader, 2);
    assert_null(bytes_take(&part, 3));
    assert_int_equal(bytes_u8(&reader), 3);
    assert_true(bytes_part(&reader, UINT64_MAX).overrun);
}

static void huge_counts_do_not_wrap(void **state G_GNUC_UNUSED)
{
    BytesReader reader = bytes_reader(counting, sizeof counting);
    assert_true(bytes_holds(&reader, 2, 4));
    assert_false(bytes_holds(&reader, UINT64_C(1) << 62, 4));
}

static void appends_either_byte_order(void **state G_GNUC_UNUSED)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    bytes_append_u16(out, 0x0201);
    bytes_append_uint(out, 0x030405060708, 6, true);
    assert_int_equal(out->len, sizeof counting);
    assert_memory_equal(out->data, counting, sizeof counting);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_either_byte_order),      cmocka_unit_test(remembers_an_overrun),
        cmocka_unit_test(a_part_ends_where_it_was_cut), cmocka_unit_test(huge_counts_do_not_wrap),
        cmocka_unit_test(appends_either_byte_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
