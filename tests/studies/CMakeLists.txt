sf95c_pytest(studies)
