sf95c_pytest(python)
