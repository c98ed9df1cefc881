#include "base/codec.h"

#include "base/bounds.h"
#include "base/memory.h"

#include <errno.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

struct decoder {
    enum codec codec;
    bool complete;
    union {
        struct inflater {
            struct inflate_state stream;
            struct isal_gzip_header header; // isal_inflate would forget one that arrives in parts
            bool has_header;
        } *deflate; // ISA-L, which is over twice as fast as zlib
        ZSTD_DStream *zstd;
        lzma_stream xz;
        iconv_t text;
    };
};

// What one call may read and write, and then what it left unread and unwritten.
struct step {
    struct str from;
    char *to;
    size_t room;
};

static struct error *damaged(enum codec codec)
{
    static const char *const names[] = {"gzip", "zlib", "zstd", "xz", "UTF-16", "UTF-32"};
    return error_hint(error_new(ERROR_MALFORMED, "damaged %s data", names[codec]), "copy or save the file again");
}

static void start_deflate(struct decoder *decoder)
{
    isal_inflate_init(&decoder->deflate->stream);
    isal_gzip_header_init(&decoder->deflate->header);
    decoder->deflate->has_header = decoder->codec == CODEC_ZLIB;
    decoder->deflate->stream.crc_flag = decoder->codec == CODEC_ZLIB ? ISAL_ZLIB : ISAL_GZIP_NO_HDR_VER;
}

static void start_xz(struct decoder *decoder)
{
    if (lzma_stream_decoder(&decoder->xz, UINT64_C(1) << 30, 0) != LZMA_OK)
        memory_checked(nullptr);
}

struct error *decoder_create(enum codec codec, struct decoder **result)
{
    struct decoder *decoder = NEW(struct decoder, 1);
    decoder->codec = codec;
    if (codec == CODEC_GZIP || codec == CODEC_ZLIB) {
        decoder->deflate = NEW(struct inflater, 1);
        start_deflate(decoder);
    } else if (codec == CODEC_ZSTD) {
        decoder->zstd = memory_checked(ZSTD_createDStream());
    } else if (codec == CODEC_XZ) {
        start_xz(decoder);
    } else if ((intptr_t)(decoder->text = iconv_open("UTF-8", codec == CODEC_UTF16 ? "UTF-16" : "UTF-32")) == -1) {
        free(decoder);
        return error_hint(error_from_errno("cannot decode the text"), "save the file as UTF-8");
    }
    *result = decoder;
    return nullptr;
}

void decoder_destroy(struct decoder *decoder)
{
    if (!decoder)
        return;
    if (decoder->codec == CODEC_GZIP || decoder->codec == CODEC_ZLIB)
        free(decoder->deflate);
    else if (decoder->codec == CODEC_ZSTD)
        ZSTD_freeDStream(decoder->zstd);
    else if (decoder->codec == CODEC_XZ)
        lzma_end(&decoder->xz);
    else
        iconv_close(decoder->text);
    free(decoder);
}

static bool step_deflate(struct decoder *decoder, struct step *step)
{
    if (decoder->complete && decoder->codec == CODEC_GZIP) // another member follows
        start_deflate(decoder);
    struct inflater *inflater = decoder->deflate;
    struct inflate_state *stream = &inflater->stream;
    stream->next_in = (uint8_t *)step->from.at;
    stream->avail_in = MIN(step->from.size, INT32_MAX);
    stream->next_out = (uint8_t *)step->to;
    stream->avail_out = MIN(step->room, INT32_MAX);
    int status = inflater->has_header ? ISAL_DECOMP_OK : isal_read_gzip_header(stream, &inflater->header);
    inflater->has_header = status == ISAL_DECOMP_OK;
    if (inflater->has_header)
        status = isal_inflate(stream);
    step->from = str_drop(step->from, (size_t)((const char *)stream->next_in - step->from.at));
    step->room -= (size_t)((char *)stream->next_out - step->to);
    decoder->complete = stream->block_state == ISAL_BLOCK_FINISH;
    return status == ISAL_DECOMP_OK || status == ISAL_END_INPUT;
}

static bool step_zstd(struct decoder *decoder, struct step *step)
{
    ZSTD_inBuffer in = {step->from.at, step->from.size, 0};
    ZSTD_outBuffer out = {step->to, step->room, 0};
    size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);
    step->from = str_drop(step->from, in.pos);
    step->room -= out.pos;
    decoder->complete = status == 0;
    return !ZSTD_isError(status);
}

static bool step_xz(struct decoder *decoder, struct step *step)
{
    lzma_stream *stream = &decoder->xz;
    stream->next_in = (const uint8_t *)step->from.at;
    stream->avail_in = step->from.size;
    stream->next_out = (uint8_t *)step->to;
    stream->avail_out = step->room;
    lzma_ret status = lzma_code(stream, LZMA_RUN);
    step->from = str_drop(step->from, step->from.size - stream->avail_in);
    step->room = stream->avail_out;
    decoder->complete = status == LZMA_STREAM_END;
    if (decoder->complete)
        start_xz(decoder);
    return status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
}

static bool step_text(struct decoder *decoder, struct step *step)
{
    size_t status = iconv(decoder->text, (char **)&step->from.at, &step->from.size, &step->to, &step->room);
    decoder->complete = !step->from.size;
    return status != (size_t)-1 || errno != EILSEQ;
}

struct error *decoder_run(struct decoder *decoder, struct str *from, char *to, size_t capacity, size_t *written)
{
    static bool (*const steps[])(struct decoder *, struct step *) = {
        [CODEC_GZIP] = step_deflate, [CODEC_ZLIB] = step_deflate, [CODEC_ZSTD] = step_zstd,
        [CODEC_XZ] = step_xz,        [CODEC_UTF16] = step_text,   [CODEC_UTF32] = step_text,
    };
    struct step step = {from->at ? *from : STR(""), to, capacity};
    bool sound = (decoder->complete && !from->size) || steps[decoder->codec](decoder, &step);
    *from = step.from;
    *written = capacity - step.room;
    return sound ? nullptr : damaged(decoder->codec);
}

bool decoder_is_complete(const struct decoder *decoder)
{
    return decoder->complete;
}

struct error *codec_check_size(uint64_t compressed_size, uint64_t size)
{
    if (size <= UINT64_C(256) << 20 || size / LIMIT_EXPANSION <= compressed_size)
        return nullptr;
    return error_hint(error_new(ERROR_LIMIT, "compressed data grows more than %d times", LIMIT_EXPANSION),
                      "if the file is sound, decompress it first");
}
