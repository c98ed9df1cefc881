// A growing array. All zeros is an empty one. Growth moves the items, so hold indexes across a push, not pointers.
#pragma once

#include "base/memory.h"

#include <string.h>

#define VEC(...)                \
    struct {                    \
        __VA_ARGS__ *at;        \
        size_t count, capacity; \
    }

// A local vector that is freed when it leaves its scope.
#define SCOPED_VEC(...) AUTO_FREE VEC(__VA_ARGS__)

typedef VEC(uint32_t) vec_u32;
typedef VEC(uint64_t) vec_u64;
typedef VEC(int64_t) vec_i64;

__attribute__((returns_nonnull)) void *vec_grown(void *items, size_t *capacity, size_t needed, size_t item_size);

#define vec_reserve(vec, needed)                                                             \
    ({                                                                                       \
        size_t reserve_ = (needed);                                                          \
        if (__builtin_expect(reserve_ > (vec)->capacity || !(vec)->at, 0))                   \
            (vec)->at = vec_grown((vec)->at, &(vec)->capacity, reserve_, sizeof *(vec)->at); \
    })

// Appends a value and gives its index.
#define vec_push(vec, ...)                          \
    ({                                              \
        typeof(*(vec)->at) pushed_ = (__VA_ARGS__); \
        vec_reserve(vec, (vec)->count + 1);         \
        (vec)->at[(vec)->count] = pushed_;          \
        (vec)->count++;                             \
    })

#define vec_insert(vec, index, ...)                                                                         \
    ({                                                                                                      \
        size_t place_ = (index);                                                                            \
        typeof(*(vec)->at) inserted_ = (__VA_ARGS__);                                                       \
        vec_reserve(vec, (vec)->count + 1);                                                                 \
        memmove((vec)->at + place_ + 1, (vec)->at + place_, ((vec)->count++ - place_) * sizeof *(vec)->at); \
        (vec)->at[place_] = inserted_;                                                                      \
    })

#define vec_erase(vec, index)                                                                               \
    ({                                                                                                      \
        size_t place_ = (index);                                                                            \
        memmove((vec)->at + place_, (vec)->at + place_ + 1, (--(vec)->count - place_) * sizeof *(vec)->at); \
    })

#define vec_append(vec, items, item_count)                                          \
    ({                                                                              \
        size_t appended_ = (item_count);                                            \
        vec_reserve(vec, (vec)->count + appended_);                                 \
        if (appended_)                                                              \
            memcpy((vec)->at + (vec)->count, items, appended_ * sizeof *(vec)->at); \
        (vec)->count += appended_;                                                  \
    })

// Sets the count. New items are all zeros.
#define vec_resize(vec, new_count)                                                              \
    ({                                                                                          \
        size_t resized_ = (new_count);                                                          \
        vec_reserve(vec, resized_);                                                             \
        if (resized_ > (vec)->count)                                                            \
            memset((vec)->at + (vec)->count, 0, (resized_ - (vec)->count) * sizeof *(vec)->at); \
        (vec)->count = resized_;                                                                \
    })

// A pointer to item `index`, after growing the vector with zeros to hold it.
#define vec_slot(vec, index)                            \
    ({                                                  \
        size_t slot_ = (index);                         \
        if (__builtin_expect(slot_ >= (vec)->count, 0)) \
            vec_resize(vec, slot_ + 1);                 \
        &(vec)->at[slot_];                              \
    })

#define vec_sort(vec, compare) ((vec)->count ? qsort((vec)->at, (vec)->count, sizeof *(vec)->at, compare) : (void)0)
#define vec_last(vec) (&(vec)->at[(vec)->count - 1])
#define vec_free(vec) (free((vec)->at), (vec)->at = nullptr, (vec)->count = (vec)->capacity = 0)
#define vec_each(item, vec) for (auto item = (vec)->at; item && item < (vec)->at + (vec)->count; item++)
