          results(groups) = total
          groups = groups + 1
          distinct(groups) = keys(i)
          total = values(i)
