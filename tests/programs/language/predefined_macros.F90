! A name that is no macro counts as 0, so each of these conditions would go wrong without gfortran's.
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
print *, 'big-endian'
#else
print *, 'little-endian', transfer(1, 0_1)
#endif
#if defined(__LP64__) && __SIZEOF_POINTER__ == 8
print *, '64-bit', __SIZEOF_INT__ * __CHAR_BIT__
#endif
#if __GNUC__ * 100 + __GNUC_MINOR__ >= 402 && defined(__GFC_INT_8__)
print *, 'recent'
#endif
#if defined(__STDC_VERSION__) || defined(__STDC_UTF_16__) || defined(linux) || defined(_OPENMP)
print *, 'a macro of C'
#endif
end
