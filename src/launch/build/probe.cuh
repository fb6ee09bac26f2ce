#include <stddef.h>
#include <type_traits>
struct __half;
struct __nv_bfloat16;
namespace warpdeck_probe {
template <unsigned... w_n> struct w_list {
    unsigned w_items[sizeof...(w_n) + 1];
    static constexpr __host__ __device__ w_list w_make() { return w_list{{w_n..., 0}}; }
};
template <class... w_all> struct w_join { typedef w_list<> w_is; };
template <class w_a> struct w_join<w_a> { typedef w_a w_is; };
template <unsigned... w_a, unsigned... w_b, class... w_rest>
struct w_join<w_list<w_a...>, w_list<w_b...>, w_rest...> : w_join<w_list<w_a..., w_b...>, w_rest...> {};

template <class w_t> char w_sized(char (*)[sizeof(w_t)]);
template <class w_t> long w_sized(...);
template <class w_t, int w_depth> struct w_kind : std::integral_constant<int,
    std::is_arithmetic<w_t>::value ? 1 : std::is_pointer<w_t>::value ? 2
    : std::is_array<w_t>::value ? 3 : std::is_enum<w_t>::value ? 5
    : !std::is_class<w_t>::value && !std::is_union<w_t>::value ? 0
    : std::is_same<w_t, __half>::value ? 6 : std::is_same<w_t, __nv_bfloat16>::value ? 7
    : sizeof(w_sized<w_t>(0)) != 1 ? 0 : (w_depth > 4) ? 8 : 4> {};

template <class w_t, int w_depth, int = w_kind<w_t, w_depth>::value> struct w_plain { typedef w_list<0> w_is; };
template <class w_t, int w_depth> struct w_type : w_plain<typename std::remove_cv<w_t>::type, w_depth> {};
template <class w_t, int w_depth> struct w_type<w_t *__restrict__, w_depth> : w_plain<w_t *, w_depth> {};
template <class w_t, int w_depth> struct w_fields;
template <class w_t, int w_depth> struct w_plain<w_t, w_depth, 1> {
    typedef w_list<1, std::is_same<w_t, bool>::value ? 0 : std::is_floating_point<w_t>::value ? 3
                      : std::is_signed<w_t>::value ? 1 : 2, sizeof(w_t)> w_is;
};
template <class w_t, int w_depth> struct w_plain<w_t, w_depth, 2>
    : w_join<w_list<2>, typename w_type<typename std::remove_pointer<w_t>::type, w_depth + 1>::w_is> {};
template <class w_t, int w_depth> struct w_plain<w_t, w_depth, 3>
    : w_join<w_list<3, std::extent<w_t>::value>, typename w_type<typename std::remove_extent<w_t>::type, w_depth>::w_is> {};
template <class w_t, int w_depth> struct w_plain<w_t, w_depth, 4>
    : w_join<w_list<4, sizeof(w_t)>, typename w_fields<w_t, w_depth + 1>::w_is, w_list<0>> {};
template <class w_t, int w_depth> struct w_plain<w_t, w_depth, 5>
    : w_type<typename std::underlying_type<w_t>::type, w_depth> {};
template <class w_t, int w_depth> struct w_plain<w_t, w_depth, 6> { typedef w_list<1, 3, 2> w_is; };
template <class w_t, int w_depth> struct w_plain<w_t, w_depth, 7> { typedef w_list<1, 4, 2> w_is; };
template <class w_t, int w_depth> struct w_plain<w_t, w_depth, 8> { typedef w_list<4, sizeof(w_t), 0> w_is; };

template <class w_t> struct w_parameters;
template <class... w_t> struct w_parameters<void (*)(w_t...)>
    : w_join<w_list<sizeof...(w_t)>, typename w_type<w_t, 0>::w_is...> {};
#ifdef __cpp_noexcept_function_type
template <class... w_t> struct w_parameters<void (*)(w_t...) noexcept> : w_parameters<void (*)(w_t...)> {};
#endif

template <int w_number, class w_t, int w_depth, class = void> struct w_field { typedef w_list<> w_is; };
#define WARPDECK_FIELD(w_number, w_name)                                                             \
    template <class w_t, int w_depth> struct w_field<w_number, w_t, w_depth,                         \
        typename std::enable_if<std::is_member_object_pointer<decltype(&w_t::w_name)>::value>::type> \
        : w_join<w_list<w_number, offsetof(w_t, w_name)>,                                            \
                 typename w_type<decltype(w_t::w_name), w_depth>::w_is> {};
