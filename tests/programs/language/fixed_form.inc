C     For fixed_form.f
      PARAMETER (N =
     &  3)
