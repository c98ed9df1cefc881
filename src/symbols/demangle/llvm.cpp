// The one file that knows LLVM's interfaces.
#include "symbols/demangle/llvm.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>

#include <memory_resource>

namespace
{
using namespace llvm::itanium_demangle;

constexpr unsigned most_depth = 256;
constexpr size_t most_nodes = 1 << 21;

struct allocator {
    std::pmr::monotonic_buffer_resource memory;

    template <typename T, typename... Arguments> T *makeNode(Arguments &&...arguments)
    {
        return new (memory.allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
    }

    void *allocateNodeArray(size_t count)
    {
        return memory.allocate((count + 1) * sizeof(Node *), alignof(Node *));
    }
};

// LLVM's parser, with a limit on each rule that can contain itself.
struct parser : AbstractManglingParser<parser, allocator> {
    using AbstractManglingParser::AbstractManglingParser;
    unsigned depth = 0;

#define LIMIT_DEPTH(rule)                                                                         \
    template <typename... Arguments> Node *rule(Arguments... arguments)                           \
    {                                                                                             \
        Node *node = ++depth > most_depth ? nullptr : AbstractManglingParser::rule(arguments...); \
        depth--;                                                                                  \
        return node;                                                                              \
    }
    LIMIT_DEPTH(parseEncoding)
    LIMIT_DEPTH(parseType)
    LIMIT_DEPTH(parseQualifiedType)
    LIMIT_DEPTH(parseExpr)
    LIMIT_DEPTH(parseBracedExpr)
    LIMIT_DEPTH(parseTemplateArg)
    LIMIT_DEPTH(parseTemplateParamDecl)
    LIMIT_DEPTH(parseLocalName)
};

// Counts the nodes that printing would visit, and gives up at a limit. Substitutions make the tree a graph.
struct census {
    size_t nodes = 0, largest_pack = 1;
    unsigned depth = 0;

    bool is_tame() const
    {
        return nodes <= most_nodes;
    }

    void count(const Node *node)
    {
        nodes += ++depth > most_depth ? most_nodes : 1;
        if (node && is_tame())
            node->visit([this](const auto *exact) { count_parts(exact); });
        depth--;
    }

    void count(NodeArray array)
    {
        for (const Node *node : array)
            count(node);
    }

    template <typename T> void count(T value)
    {
        if constexpr (std::is_convertible_v<T, const Node *>)
            count(static_cast<const Node *>(value));
    }

    template <typename T> void count_parts(const T *node)
    {
        node->match([this](auto... parts) { (this->count(parts), ...); });
    }

    void count_parts(const ForwardTemplateReference *node)
    {
        count(node->Ref);
    }

    void count_parts(const ParameterPack *node)
    {
        node->match([this](NodeArray pack) {
            count(pack);
            largest_pack = std::max(largest_pack, pack.size());
        });
    }

    // The pattern is printed once for each member of the pack.
    void count_parts(const ParameterPackExpansion *node)
    {
        size_t before = nodes;
        count(node->getChild());
        if (is_tame())
            nodes += (nodes - before) * (largest_pack - 1);
    }
};

const Node *parse_tame(parser &from)
{
    const Node *root = from.parse();
    census size;
    size.count(root);
    return size.is_tame() ? root : nullptr;
}
} // namespace

bool llvm_itanium_is_tame(const char *name, size_t size)
{
    parser from(name, name + size);
    return parse_tame(from);
}

char *llvm_demangle_itanium(const char *name, size_t size, size_t most_bytes)
{
    parser from(name, name + size);
    const Node *root = parse_tame(from);
    if (!root)
        return nullptr;
    OutputBuffer text;
    root->print(text);
    text += '\0';
    if (text.getCurrentPosition() <= most_bytes)
        return text.getBuffer();
    std::free(text.getBuffer());
    return nullptr;
}

char *llvm_demangle_msvc(const char *name, size_t size, size_t *used)
{
    return llvm::microsoftDemangle({name, size}, used, nullptr);
}
